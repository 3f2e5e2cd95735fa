#include <braid/executors/fork_server/detail/handshake.hpp>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>
#include <braid/executors/detail/counters.hpp>

namespace braid::detail {
namespace {

namespace old_form {
constexpr std::uint32_t error = 0xf800'008f;
constexpr std::uint32_t has_options = 0x8000'0001;
constexpr std::uint32_t map_size = 0x4000'0000;
constexpr std::uint32_t map_size_field = 0x00ff'fffe;
constexpr std::uint32_t dictionary = 0x1000'0000;
constexpr std::uint32_t shared_input = 0x0100'0000;
}  // namespace old_form

namespace new_form {
constexpr std::uint32_t error = 0xeffe'0000;
constexpr std::uint32_t greeting = 0x4146'4c00;  // Plus the version.
constexpr std::uint32_t version = 1;
constexpr std::uint32_t map_size = 0x1;
constexpr std::uint32_t shared_input = 0x2;
constexpr std::uint32_t dictionary = 0x800;
}  // namespace new_form

constexpr std::uint32_t largest_dictionary = 16 << 20;

bool has_all(std::uint32_t word, std::uint32_t bits) { return (word & bits) == bits; }

std::uint32_t receive_word(const Wire& wire) {
  std::uint32_t word = 0;
  wire.receive({reinterpret_cast<std::uint8_t*>(&word), sizeof word});
  return word;
}

[[noreturn]] void fail(std::string_view reason) {
  throw UsageError(
      fmt::format("the target's fork server {}, or run it under the emulator with -Q", reason));
}

[[noreturn]] void fail_as_unknown(std::string_view what, std::uint32_t word) {
  fail(fmt::format("sends {} ({:#x}) that Braid does not know; build it with AFL++ 4.04 to 4.22",
                   what, word));
}

[[noreturn]] void fail_as_reported(std::uint32_t code) {
  switch (code) {
    case 1:
      fail("finds the map too small; instrument less of it");
    case 2:
      fail("cannot put the map at its fixed address; build it without AFL_LLVM_MAP_ADDR");
    case 4:
    case 8:
    case 16:
      fail("cannot attach System V shared memory; build it with an AFL++ that has no USEMMAP");
    default:
      fail_as_unknown("an error", code);
  }
}

// Each token follows a byte with its length.
std::vector<Bytes> receive_tokens(const Wire& wire) {
  const std::uint32_t size = receive_word(wire);
  if (size > largest_dictionary) fail_as_unknown("a size of dictionary", size);
  Bytes all(size);
  wire.receive(all);
  std::vector<Bytes> tokens;
  for (ByteView rest = all; !rest.empty() && rest[0] < rest.size();
       rest = rest.subspan(1U + rest[0])) {
    const ByteView token = rest.subspan(1, rest[0]);
    if (!token.empty()) tokens.emplace_back(token.begin(), token.end());
  }
  return tokens;
}

Offer shake_old(const Wire& wire, std::uint32_t word) {
  using namespace old_form;
  if (has_all(word, error)) fail_as_reported(word >> 8 & 0xffff);
  Offer offer;
  if (!has_all(word, has_options)) return offer;
  if (has_all(word, map_size)) offer.map_size = (word & map_size_field) / 2 + 1;
  offer.shared_input = has_all(word, shared_input);
  // Any other reply would be taken as a request to run.
  if (const std::uint32_t accepted = word & (dictionary | shared_input)) {
    wire.send(has_options | accepted);
  }
  if (has_all(word, dictionary)) offer.tokens = receive_tokens(wire);
  return offer;
}

Offer shake_new(const Wire& wire, std::uint32_t word) {
  using namespace new_form;
  if (word != greeting + version) fail_as_unknown("a version", word - greeting);
  wire.send(~word);
  const std::uint32_t options = receive_word(wire);
  if ((options & ~(map_size | shared_input | dictionary)) != 0) fail_as_unknown("options", options);
  Offer offer;
  offer.is_new_form = true;
  if (has_all(options, map_size)) offer.map_size = receive_word(wire);
  offer.shared_input = has_all(options, shared_input);
  if (has_all(options, dictionary)) offer.tokens = receive_tokens(wire);
  if (const std::uint32_t last = receive_word(wire); last != word) fail_as_unknown("a word", last);
  if (offer.map_size > max_counters) {
    fail(fmt::format("has {} edges, and the limit is {}; instrument less of it",
                     with_commas(offer.map_size), with_commas(max_counters)));
  }
  return offer;
}

}  // namespace

Offer shake_hands(const Wire& wire) {
  const std::uint32_t word = receive_word(wire);
  if (word >> 16 == new_form::error >> 16) fail_as_reported(word & 0xffff);
  return word >> 8 == new_form::greeting >> 8 ? shake_new(wire, word) : shake_old(wire, word);
}

}  // namespace braid::detail
