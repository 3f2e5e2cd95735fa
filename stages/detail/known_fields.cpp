#include <braid/stages/detail/known_fields.hpp>

#include <algorithm>
#include <array>

namespace braid {
namespace {

constexpr std::size_t most_stretches = 4;
constexpr std::size_t longest_stretch = 32;
// This many unchanged bytes do not end a field, since a new value often shares one with the old.
constexpr std::size_t longest_gap = 1;
constexpr std::size_t shortest_constant = 3;

}  // namespace

ByteView KnownFields::learn(ByteView parent, ByteView find) {
  std::vector<std::pair<std::size_t, std::size_t>> stretches;
  for (std::size_t at = 0; at < std::min(parent.size(), find.size()); ++at) {
    if (parent[at] == find[at]) continue;
    if (stretches.empty() || at > stretches.back().second + longest_gap) {
      stretches.emplace_back(at, at);
    }
    stretches.back().second = at + 1;
    if (stretches.size() > most_stretches || at >= stretches.back().first + longest_stretch) {
      return {};
    }
  }

  ByteView value;
  for (const auto& [begin, end] : stretches) {
    value = find.subspan(begin, end - begin);
    Known& known =
        fields_.size() < capacity ? fields_.emplace_back() : fields_[learned_ % capacity];
    known = {begin, Bytes(value.begin(), value.end())};
    ++learned_;
  }
  return stretches.size() == 1 && value.size() >= shortest_constant ? value : ByteView{};
}

bool KnownFields::mutate(const mutations::Subject& subject) const {
  if (fields_.empty()) return false;
  const auto& [offset, value] = subject.random.pick(fields_);
  Bytes& bytes = subject.bytes;
  if (value.empty() || offset > bytes.size() || value.size() > bytes.size() - offset) return false;

  // Kept from call to call, which spares havoc an allocation.
  thread_local Bytes written;
  written = value;
  if (subject.random.one_in(2)) {
    constexpr std::array changes = {mutations::random_byte, mutations::boundary_value,
                                    mutations::add_or_subtract};
    subject.random.pick(changes)({written, subject.random, written.size()});
  }
  const auto place = std::span(bytes).subspan(offset, written.size());
  if (std::ranges::equal(place, written)) return false;
  std::ranges::copy(written, place.begin());
  return true;
}

}  // namespace braid
