#include <braid/stages/trim.hpp>

#include <bit>

namespace braid {
namespace {

constexpr std::size_t smallest_block = 4;

Bytes without(const Bytes& input, std::size_t offset, std::size_t size) {
  Bytes rest = input;
  const auto first = rest.begin() + static_cast<std::ptrdiff_t>(offset);
  rest.erase(first, first + static_cast<std::ptrdiff_t>(size));
  return rest;
}

}  // namespace

Bytes trimmed(Bytes input, TrimLimits limits, const std::function<bool(const Bytes&)>& same) {
  const auto try_removing = [&](std::size_t offset, std::size_t size) {
    if (limits.max_runs == 0 || input.size() < limits.shortest + size) return false;
    --limits.max_runs;
    Bytes candidate = without(input, offset, size);
    if (!same(candidate)) return false;
    input = std::move(candidate);
    return true;
  };

  // The tail comes first: it is the one cut that moves no field, and bisection finds it cheaply.
  for (std::size_t size = std::bit_floor(input.size()); size >= smallest_block; size /= 2) {
    if (size < input.size()) try_removing(input.size() - size, size);
  }
  for (std::size_t size = std::bit_floor(input.size()) / 2; size >= smallest_block; size /= 2) {
    for (std::size_t offset = limits.fixed; limits.max_runs > 0 && offset + size <= input.size();) {
      if (!try_removing(offset, size)) offset += size;
    }
  }
  return input;
}

}  // namespace braid
