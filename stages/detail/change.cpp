#include <braid/stages/detail/change.hpp>

#include <algorithm>

namespace braid::detail {

Stretch change_from(ByteView parent, ByteView input) {
  const auto begin =
      static_cast<std::size_t>(std::ranges::mismatch(input, parent).in1 - input.begin());
  std::size_t end = input.size();
  for (std::size_t other = parent.size();
       end > begin && other > begin && input[end - 1] == parent[other - 1]; --other) {
    --end;
  }
  return {begin, end};
}

Stretch stretch_after_change(ByteView parent, ByteView input) {
  // After an insertion all bytes differ, so the change counts as no wider than a field.
  constexpr std::size_t widest_field = 8;
  constexpr std::size_t reach = 64;
  const std::size_t first = change_from(parent, input).begin;
  std::size_t begin = first;
  for (std::size_t offset = first; offset < std::min(first + widest_field, input.size());
       ++offset) {
    if (offset >= parent.size() || input[offset] != parent[offset]) begin = offset + 1;
  }
  return {begin, std::min(begin + reach, input.size())};
}

}  // namespace braid::detail
