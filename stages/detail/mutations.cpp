#include <braid/stages/detail/mutations.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <numeric>
#include <string>

#include <braid/stages/detail/field.hpp>

namespace braid::mutations {
namespace {

// The most that is added to an integer, or taken from it.
constexpr std::size_t largest_step = 35;

// A block's length is drawn below one of these. Most are short, since a long block destroys much
// or slows every later run; the long ones get an input past a size check in one step.
constexpr std::array<std::size_t, 16> block_limits = {4,  4,  8,  8,  8,  16,  16,  16,
                                                      32, 32, 32, 32, 64, 128, 256, 2048};
constexpr std::size_t huge_block_limit = 32 << 10;
constexpr std::size_t blocks_per_huge_one = 1024;

struct Block {
  std::size_t offset;
  std::size_t size;
};

std::size_t block_size(Random& random, std::size_t at_most) {
  const std::size_t limit =
      random.one_in(blocks_per_huge_one) ? huge_block_limit : random.pick(block_limits);
  return random.between(1, std::min(limit, at_most));
}

Block block_in(std::size_t total, Random& random, std::size_t at_most) {
  const std::size_t size = block_size(random, std::min(total, at_most));
  return {random.between(0, total - size), size};
}

std::size_t room(const Subject& subject) { return subject.max_size - subject.bytes.size(); }

Bytes::iterator at(Bytes& bytes, std::size_t offset) {
  return bytes.begin() + static_cast<std::ptrdiff_t>(offset);
}

// Appending is the only way to grow that moves no field, so it is chosen more often.
std::size_t insertion_point(const Subject& subject) {
  constexpr std::size_t insertions_per_append = 8;
  const std::size_t size = subject.bytes.size();
  return subject.random.one_in(insertions_per_append) ? size : subject.random.between(0, size);
}

std::uint8_t filler(const Subject& subject) {
  return subject.random.one_in(2) ? subject.random.byte() : subject.random.pick(subject.bytes);
}

Field some_field(const Subject& subject) {
  constexpr std::array<std::size_t, 8> sizes = {1, 1, 1, 2, 2, 4, 4, 8};
  auto& [bytes, random, max_size] = subject;
  const std::size_t size = std::min(random.pick(sizes), std::bit_floor(bytes.size()));
  std::size_t offset = random.between(0, bytes.size() - size);
  if (random.one_in(2)) offset -= offset % size;  // Many formats align their fields.
  return {offset, size, random.one_in(2) ? std::endian::little : std::endian::big};
}

// Returns a value at which checks on an integer of this size often change their outcome.
std::uint64_t boundary(Random& random, std::size_t size) {
  constexpr std::array<std::int64_t, 8> plain = {0, 0, 1, -1, -1, 10, 100, 1000};
  constexpr std::size_t small_count = 32;
  const std::uint64_t off_by_one = random.below(3) - 1;
  switch (random.below(4)) {
    case 0:
      return static_cast<std::uint64_t>(random.pick(plain));
    case 1:
      return random.below(small_count);
    case 2:
      return (std::uint64_t{1} << random.below(8 * size)) + off_by_one;
    default:  // The ends of the signed range, for this size or a smaller one.
      const std::uint64_t sign = std::uint64_t{0x80} << 8 * random.below(size);
      return (random.one_in(2) ? sign : -sign) + off_by_one;
  }
}

std::uint64_t step(Random& random) {
  const std::uint64_t size = random.between(1, largest_step);
  return random.one_in(2) ? size : -size;
}

bool replace(const Subject& subject, Block old, ByteView with) {
  if (with.empty() || with.size() > room(subject) + old.size) return false;
  Bytes& bytes = subject.bytes;
  if (with.size() > old.size) {
    bytes.insert(at(bytes, old.offset), with.size() - old.size, 0);
  } else {
    bytes.erase(at(bytes, old.offset + with.size()), at(bytes, old.offset + old.size));
  }
  std::ranges::copy(with, at(bytes, old.offset));
  return true;
}

std::string decimal(std::uint64_t value) {
  return std::to_string(static_cast<std::int64_t>(value));
}

bool is_digit(std::uint8_t byte) { return byte >= '0' && byte <= '9'; }

}  // namespace

bool flip_bit(const Subject& subject) {
  const std::size_t bit = subject.random.below(8 * subject.bytes.size());
  subject.bytes[bit / 8] ^= static_cast<std::uint8_t>(1U << bit % 8);
  return true;
}

bool invert_byte(const Subject& subject) {
  subject.random.pick(subject.bytes) ^= 0xff;
  return true;
}

bool random_byte(const Subject& subject) {
  const auto change = static_cast<std::uint8_t>(subject.random.between(1, 0xff));
  subject.random.pick(subject.bytes) ^= change;
  return true;
}

bool step_byte(const Subject& subject) {
  std::uint8_t& byte = subject.random.pick(subject.bytes);
  subject.random.one_in(2) ? ++byte : --byte;
  return true;
}

bool boundary_value(const Subject& subject) {
  const Field field = some_field(subject);
  field.write(subject.bytes, boundary(subject.random, field.size));
  return true;
}

bool add_or_subtract(const Subject& subject) {
  const Field field = some_field(subject);
  field.write(subject.bytes, field.read(subject.bytes) + step(subject.random));
  return true;
}

bool insert_byte(const Subject& subject) {
  const std::array byte = {filler(subject)};
  return insert_token(subject, byte);
}

bool delete_byte(const Subject& subject) {
  if (subject.bytes.size() < 2) return false;
  subject.bytes.erase(at(subject.bytes, subject.random.below(subject.bytes.size())));
  return true;
}

bool clone_block(const Subject& subject) {
  if (room(subject) == 0) return false;
  Bytes& bytes = subject.bytes;
  const auto [from, size] = block_in(bytes.size(), subject.random, room(subject));
  // A copy that is put next to the original repeats a record.
  const std::size_t to = subject.random.one_in(4) ? from : insertion_point(subject);
  bytes.insert(at(bytes, to), size, 0);
  // The part of the original that lay beyond the gap has moved with the rest.
  const std::size_t unmoved = std::min(size, to - std::min(to, from));
  std::copy_n(at(bytes, from), unmoved, at(bytes, to));
  std::copy_n(at(bytes, from + unmoved + size), size - unmoved, at(bytes, to + unmoved));
  return true;
}

bool insert_run(const Subject& subject) {
  if (room(subject) == 0) return false;
  const std::uint8_t value = filler(subject);
  const std::size_t size = block_size(subject.random, room(subject));
  subject.bytes.insert(at(subject.bytes, insertion_point(subject)), size, value);
  return true;
}

bool copy_block(const Subject& subject) {
  auto& [bytes, random, max_size] = subject;
  if (bytes.size() < 2) return false;
  const auto [from, size] = block_in(bytes.size(), random, bytes.size() - 1);
  std::memmove(&bytes[random.between(0, bytes.size() - size)], &bytes[from], size);
  return true;
}

bool fill_block(const Subject& subject) {
  const auto [offset, size] = block_in(subject.bytes.size(), subject.random, subject.bytes.size());
  std::fill_n(at(subject.bytes, offset), size, filler(subject));
  return true;
}

bool swap_blocks(const Subject& subject) {
  auto& [bytes, random, max_size] = subject;
  if (bytes.size() < 2) return false;
  const std::size_t size = block_size(random, bytes.size() / 2);
  const std::size_t first = random.between(0, bytes.size() - 2 * size);
  const std::size_t second = random.between(first + size, bytes.size() - size);
  std::swap_ranges(at(bytes, first), at(bytes, first + size), at(bytes, second));
  return true;
}

bool shuffle_block(const Subject& subject) {
  constexpr std::size_t longest = 32;  // Each byte costs a random number.
  auto& [bytes, random, max_size] = subject;
  const auto [offset, size] = block_in(bytes.size(), random, longest);
  for (std::size_t left = size; left > 1; --left) {
    std::swap(bytes[offset + left - 1], bytes[offset + random.below(left)]);
  }
  return size > 1;
}

bool delete_block(const Subject& subject) {
  auto& [bytes, random, max_size] = subject;
  if (bytes.size() < 2) return false;
  const auto [offset, size] = block_in(bytes.size(), random, bytes.size() - 1);
  bytes.erase(at(bytes, offset), at(bytes, offset + size));
  return true;
}

bool change_number(const Subject& subject) {
  constexpr std::size_t longest_search = 256;
  constexpr std::size_t most_digits = 18;  // Any number this long fits in 64 bits.
  auto& [bytes, random, max_size] = subject;
  const std::size_t start = random.below(bytes.size());
  const auto limit = at(bytes, std::min(bytes.size(), start + longest_search));
  const auto first = std::find_if(at(bytes, start), limit, is_digit);
  if (first == limit) return false;

  Block number{static_cast<std::size_t>(first - bytes.begin()), 0};
  const auto digits = static_cast<std::size_t>(std::find_if_not(first, limit, is_digit) - first);
  number.size = std::min(digits, most_digits);
  if (number.offset > 0 && bytes[number.offset - 1] == '-')
    number = {number.offset - 1, number.size + 1};
  const std::string_view text = text_of(bytes).substr(number.offset, number.size);
  std::int64_t parsed = 0;
  std::from_chars(text.begin(), text.end(), parsed);

  const auto value = static_cast<std::uint64_t>(parsed);
  const std::array changed = {value + 1,
                              value - 1,
                              value * 2,
                              static_cast<std::uint64_t>(parsed / 2),
                              -value,
                              value + step(random),
                              boundary(random, sizeof value)};
  return replace(subject, number, view_of(decimal(random.pick(changed))));
}

bool write_number(const Subject& subject) {
  Random& random = subject.random;
  const std::string text = decimal(boundary(random, std::size_t{1} << random.below(4)));
  return random.one_in(2) ? insert_token(subject, view_of(text))
                          : overwrite_token(subject, view_of(text));
}

bool overwrite_token(const Subject& subject, ByteView token) {
  const std::size_t covered = std::min(token.size(), subject.bytes.size());
  return replace(subject, {subject.random.between(0, subject.bytes.size() - covered), covered},
                 token);
}

bool insert_token(const Subject& subject, ByteView token) {
  return replace(subject, {insertion_point(subject), 0}, token);
}

bool splice_overwrite(const Subject& subject, ByteView donor) {
  auto& [bytes, random, max_size] = subject;
  const auto [from, size] = block_in(donor.size(), random, bytes.size());
  // Entries often share a layout, so a block is most likely to be valid at its original offset.
  if (from + size <= bytes.size() && random.one_in(2)) {
    return replace(subject, {from, size}, donor.subspan(from, size));
  }
  return overwrite_token(subject, donor.subspan(from, size));
}

bool splice_insert(const Subject& subject, ByteView donor) {
  if (room(subject) == 0) return false;
  const auto [from, size] = block_in(donor.size(), subject.random, room(subject));
  return insert_token(subject, donor.subspan(from, size));
}

bool splice_tail(const Subject& subject, ByteView donor) {
  const std::size_t shorter = std::min(subject.bytes.size(), donor.size());
  if (shorter < 2) return false;
  const std::size_t cut = subject.random.between(1, shorter - 1);
  return replace(subject, {cut, subject.bytes.size() - cut}, donor.subspan(cut));
}

bool splice_append(const Subject& subject, ByteView donor) {
  constexpr std::size_t longest = 8 << 10;  // Or entries would double again and again.
  return subject.bytes.size() + donor.size() <= longest &&
         replace(subject, {subject.bytes.size(), 0}, donor);
}

bool splice_argument(const Subject& subject, ByteView donor, std::span<const std::uint64_t> slots) {
  if (slots.empty()) return false;
  const auto some_slot = [&] {
    const auto earlier = slots.first(subject.random.below(slots.size()));
    return Block{std::reduce(earlier.begin(), earlier.end()), slots[earlier.size()]};
  };
  const Block from = some_slot();
  const Block to = some_slot();
  if (from.offset >= donor.size() || to.offset + to.size > subject.max_size) return false;
  Bytes& bytes = subject.bytes;
  bytes.resize(std::max(bytes.size(), to.offset + to.size));
  const std::size_t size = std::min({from.size, to.size, donor.size() - from.offset});
  std::fill_n(std::copy_n(&donor[from.offset], size, at(bytes, to.offset)), to.size - size, 0);
  return true;
}

}  // namespace braid::mutations
