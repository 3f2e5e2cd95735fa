// Debian's AFL++ has only the old handshake, and gives no errors on demand. These are word for
// word.
#include <braid/executors/fork_server/detail/handshake.hpp>

#include <algorithm>
#include <string>

#include <doctest/doctest.h>

#include <braid/base/error.hpp>

namespace braid::detail {
namespace {

using Sent = std::vector<std::uint32_t>;
using doctest::Contains;

constexpr std::uint32_t hello = 0x41464c01;

std::string word(std::uint32_t value) { return {reinterpret_cast<char*>(&value), sizeof value}; }

struct Server {
  Offer says(const std::string& words) {
    ByteView rest = view_of(words);
    const auto receive = [&](std::span<std::uint8_t> buffer) {
      REQUIRE(buffer.size() <= rest.size());
      std::ranges::copy(rest.first(buffer.size()), buffer.begin());
      rest = rest.subspan(buffer.size());
    };
    Offer offer = shake_hands({receive, [&](std::uint32_t reply) { replies.push_back(reply); }});
    CHECK(rest.empty());
    return offer;
  }

  Sent replies;
  std::string dictionary = word(10) + "\3GIF\2BM\7cu";  // The last token is cut off.
  std::vector<Bytes> tokens = {bytes_of("GIF"), bytes_of("BM")};
};

TEST_CASE_FIXTURE(Server, "the old handshake gets a reply only if there is something to accept") {
  CHECK(says(word(0)).map_size == 65536);
  CHECK(says(word(0xc2000001 | (300 - 1) << 1)).map_size == 300);
  CHECK(replies.empty());

  const Offer offer = says(word(0x91000001) + dictionary);
  CHECK(offer.shared_input);
  CHECK((offer.tokens == tokens));
  CHECK((replies == Sent{0x91000001}));
}

TEST_CASE_FIXTURE(Server, "the new handshake gives the map, the kind of input and the tokens") {
  const Offer offer = says(word(hello) + word(0x803) + word(9'000'000) + dictionary + word(hello));
  CHECK(offer.map_size == 9'000'000);
  CHECK(offer.shared_input);
  CHECK((offer.tokens == tokens));
  CHECK((replies == Sent{~hello}));
  CHECK_FALSE(says(word(hello) + word(1) + word(12) + word(hello)).shared_input);
}

TEST_CASE_FIXTURE(Server, "a handshake that fails names the cause") {
  const auto refuses = [&](const std::string& words, const char* cause) {
    CHECK_THROWS_WITH_AS(says(words), Contains(cause), UsageError);
  };
  refuses(word(0xf800028f), "AFL_LLVM_MAP_ADDR");
  refuses(word(0xeffe0008), "shared memory");
  refuses(word(hello + 1), "a version (0x2)");
  refuses(word(hello) + word(0x11), "options (0x11)");
  refuses(word(hello) + word(0x800) + word(~0U), "size of dictionary");
  refuses(word(hello) + word(0) + word(5), "a word (0x5)");
  refuses(word(hello) + word(1) + word(1 << 25) + word(hello), "33,554,432 edges");
}

}  // namespace
}  // namespace braid::detail
