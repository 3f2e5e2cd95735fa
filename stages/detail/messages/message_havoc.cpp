#include <braid/stages/detail/messages/message_havoc.hpp>

#include <algorithm>
#include <array>

#include <braid/base/messages.hpp>
#include <braid/stages/detail/messages/focus.hpp>

namespace braid::messages {
namespace {

using Sequence = std::vector<Bytes>;
// The message that a rearrangement has added or moved, or nothing if it did not apply.
using Place = std::optional<std::size_t>;

// Each message costs the target a round of its loop, so havoc makes no sequence longer than this.
constexpr std::size_t most_messages = 512;

Sequence::iterator position(Sequence& sequence, std::size_t index) {
  return sequence.begin() + static_cast<std::ptrdiff_t>(index);
}

// The end is chosen more often: a change there keeps the state that the other messages have built.
std::size_t late_index(std::size_t count, Random& random) {
  return random.one_in(3) ? count - 1 : random.below(count);
}

Place insert_copies(Sequence& sequence, std::size_t at, std::size_t count, ByteView message) {
  if (sequence.size() + count > most_messages) return std::nullopt;
  sequence.insert(position(sequence, at), count, Bytes(message.begin(), message.end()));
  return at + count - 1;
}

Place insert_donated(Sequence& sequence, const Havoc& havoc) {
  const std::size_t at = late_index(sequence.size() + 1, havoc.random);
  return insert_copies(sequence, at, 1, any_message(havoc.donor(), havoc.random));
}

Place insert_own(Sequence& sequence, const Havoc& havoc) {
  const std::size_t at = late_index(sequence.size() + 1, havoc.random);
  return insert_copies(sequence, at, 1, havoc.random.pick(sequence));
}

// Once in a while there are enough copies to fill a table, or to wrap a small counter.
Place repeat(Sequence& sequence, const Havoc& havoc) {
  Random& random = havoc.random;
  const std::size_t at = late_index(sequence.size(), random);
  const std::size_t limit = random.one_in(64) ? 300 : random.one_in(4) ? 20 : 2;
  const std::size_t room = havoc.max_size / (sequence[at].size() + length_size);
  return insert_copies(sequence, at + 1, random.between(1, std::min(limit, room + 1)),
                       sequence[at]);
}

Place drop(Sequence& sequence, const Havoc& havoc) {
  if (sequence.size() < 2) return std::nullopt;
  Random& random = havoc.random;
  const std::size_t count = random.one_in(4) ? random.between(1, sequence.size() - 1) : 1;
  const std::size_t at = random.between(0, sequence.size() - count);
  sequence.erase(position(sequence, at), position(sequence, at + count));
  return std::min(at, sequence.size() - 1);
}

Place swap_two(Sequence& sequence, const Havoc& havoc) {
  const std::size_t one = havoc.random.below(sequence.size());
  const std::size_t other = havoc.random.below(sequence.size());
  if (sequence[one] == sequence[other]) return std::nullopt;
  sequence[one].swap(sequence[other]);
  return one;
}

// Goes on with the end of another conversation.
Place splice(Sequence& sequence, const Havoc& havoc) {
  Sequence donor = split(havoc.donor());
  if (donor.empty()) return std::nullopt;
  const std::size_t kept = late_index(sequence.size(), havoc.random) + 1;
  const std::size_t from = havoc.random.below(donor.size());
  if (kept + donor.size() - from > most_messages) return std::nullopt;
  sequence.resize(kept);
  std::move(position(donor, from), donor.end(), std::back_inserter(sequence));
  return kept;
}

// A piece may be empty, since an empty datagram is a case of its own.
Place split_one(Sequence& sequence, const Havoc& havoc) {
  const std::size_t at = havoc.random.below(sequence.size());
  std::size_t cut = havoc.random.between(0, sequence[at].size());
  const std::size_t line_break = text_of(sequence[at]).find('\n', cut);
  if (line_break != std::string_view::npos && havoc.random.one_in(2)) cut = line_break + 1;
  const Place rest = insert_copies(sequence, at + 1, 1, ByteView(sequence[at]).subspan(cut));
  if (rest) sequence[at].resize(cut);
  return rest;
}

Place merge_two(Sequence& sequence, const Havoc& havoc) {
  if (sequence.size() < 2) return std::nullopt;
  const std::size_t at = havoc.random.below(sequence.size() - 1);
  sequence[at].insert(sequence[at].end(), sequence[at + 1].begin(), sequence[at + 1].end());
  sequence.erase(position(sequence, at + 1));
  return at;
}

constexpr std::array rearrangements = {
    insert_donated, insert_donated, insert_donated, insert_own, repeat,    repeat,   drop,
    drop,           splice,         splice,         swap_two,   split_one, merge_two};

bool mutate_bytes(Bytes& message, const Havoc& havoc) {
  if (message.empty()) {
    message.push_back(havoc.random.byte());
    havoc.mutate(message);
    return true;
  }
  const ByteView found = line_ending(message);
  const bool keeps_ending =
      !found.empty() && found.size() < message.size() && !havoc.random.one_in(4);
  if (!keeps_ending) return havoc.mutate(message);
  const Bytes ending(found.begin(), found.end());
  message.resize(message.size() - ending.size());
  const bool changed = havoc.mutate(message);
  message.insert(message.end(), ending.begin(), ending.end());
  return changed;
}

// What is beyond the limit is cut off, and the last length is put right.
Bytes stored_within(const Sequence& sequence, std::size_t max_size) {
  Bytes stored = join(sequence);
  if (stored.size() <= max_size) return stored;
  stored.resize(max_size);
  return join(split(stored));
}

}  // namespace

std::optional<Bytes> Havoc::mutant_of(Sequence sequence) const {
  if (sequence.empty()) sequence.emplace_back();
  std::size_t index = late_index(sequence.size(), random);
  bool changed = false;
  for (bool rearranges = random.one_in(4); rearranges; rearranges = random.one_in(3)) {
    const Place place = random.pick(rearrangements)(sequence, *this);
    index = place.value_or(index);
    changed |= place.has_value();
  }
  for (bool mutates = !changed || random.one_in(2); mutates;
       mutates = sequence.size() > 1 && random.one_in(8)) {
    changed |= mutate_bytes(sequence[index], *this);
    index = late_index(sequence.size(), random);
  }
  return changed ? std::optional(stored_within(sequence, max_size)) : std::nullopt;
}

ByteView any_message(ByteView stored, Random& random) {
  const std::vector<Extent> all = extents(stored);
  return all.empty() ? ByteView{} : random.pick(all).in(stored);
}

Bytes with_last_repeated(ByteView stored, std::size_t max_size) {
  Sequence sequence = split(stored);
  if (!sequence.empty()) sequence.push_back(sequence.back());
  return stored_within(sequence, max_size);
}

}  // namespace braid::messages
