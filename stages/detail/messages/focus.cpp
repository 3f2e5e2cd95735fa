#include <braid/stages/detail/messages/focus.hpp>

#include <algorithm>
#include <cstdint>
#include <unordered_set>

#include <braid/base/messages.hpp>
#include <braid/base/random.hpp>

namespace braid::messages {

Focus::Focus(ByteView stored, std::size_t index, std::size_t max_size) : sequence_(split(stored)) {
  if (sequence_.empty()) sequence_.emplace_back();
  index_ = std::min(index, sequence_.size() - 1);
  const std::size_t others = join(sequence_).size() - sequence_[index_].size();
  room_ = max_size - std::min(others, max_size);
}

const Bytes& Focus::input_with(const Bytes& part) const {
  if (!is_on_message()) return part;  // NOLINT(bugprone-return-const-ref-from-parameter)
  std::vector<ByteView> views(sequence_.begin(), sequence_.end());
  views[index_] = ByteView(part).first(std::min(part.size(), room_));
  return input_ = join(views);
}

std::size_t first_change(ByteView stored, ByteView parent) {
  const std::vector<Bytes> own = split(stored);
  const std::vector<Bytes> inherited = split(parent);
  if (own.empty()) return 0;
  const auto change = std::ranges::mismatch(own, inherited).in1;
  return std::min(static_cast<std::size_t>(change - own.begin()), own.size() - 1);
}

std::pair<ByteView, ByteView> changed_message(ByteView stored, ByteView parent) {
  const std::size_t index = first_change(stored, parent);
  const std::vector<Extent> own = extents(stored);
  const std::vector<Extent> inherited = extents(parent);
  if (index >= own.size() || index >= inherited.size()) return {};
  return {inherited[index].in(parent), own[index].in(stored)};
}

std::vector<std::size_t> worth_a_visit(ByteView stored, ByteView parent) {
  constexpr std::size_t most = 32;
  const std::vector<Extent> all = extents(stored);
  std::vector<std::size_t> chosen;
  // The message before stands for the state in which the target gets this one.
  std::unordered_set<std::uint64_t> pairs;
  std::uint64_t previous = 0;
  for (std::size_t index = first_change(stored, parent); index < all.size(); ++index) {
    if (all[index].size == 0) continue;
    const std::uint64_t hash = content_hash(all[index].in(stored));
    const bool is_new = pairs.insert(mix(std::exchange(previous, hash), hash)).second;
    if ((is_new && chosen.size() < most) || index + 1 == all.size()) chosen.push_back(index);
  }
  return chosen;
}

ByteView line_ending(ByteView message) {
  const std::string_view text = text_of(message);
  if (!text.ends_with('\n')) return {};
  return message.subspan(text.find_last_not_of("\r\n") + 1);
}

}  // namespace braid::messages
