#include <braid/base/messages.hpp>

#include <doctest/doctest.h>

#include <braid/base/random.hpp>

namespace braid::test {
namespace {

using namespace std::string_view_literals;

// Small values make plausible lengths, and the magic number turns up inside messages too.
Bytes random_message(Random& random) {
  Bytes bytes = random.one_in(4) ? bytes_of(messages::magic) : Bytes();
  for (std::size_t left = random.below(random.one_in(8) ? 600 : 12); left > 0; --left) {
    bytes.push_back(random.one_in(2) ? 0 : random.one_in(2) ? random.byte() % 8 : random.byte());
  }
  return bytes;
}

TEST_CASE("messages are stored as the manual says") {
  const std::vector two = {bytes_of("hi"), Bytes()};
  CHECK(text_of(messages::join(two)) == "BRAIDMSG\2\0\0\0hi\0\0\0\0"sv);
  CHECK(text_of(messages::join(std::vector<Bytes>{two[0]})) == "hi");
  CHECK(messages::split(view_of("BRAIDMSG")).empty());
  CHECK(messages::split(view_of("BRAIDMSG\2\0\0\0hi\0\0\0\0\1\0"sv)) == two);
  CHECK(messages::split(view_of("BRAIDMSG\xff\xff\xff\xffhi")) == std::vector<Bytes>{two[0]});
  CHECK(messages::split({}) == std::vector<Bytes>(1));
}

TEST_CASE("any sequence of messages reads back, and any bytes read as a sequence") {
  Random random(1);
  for (int round = 0; round < 5000; ++round) {
    std::vector<Bytes> sequence(random.below(5));
    for (Bytes& message : sequence) message = random_message(random);
    Bytes stored = messages::join(sequence);
    REQUIRE(messages::split(stored) == sequence);

    if (!stored.empty()) random.pick(stored) = random.byte();
    stored.resize(random.between(0, stored.size() + 4));
    std::size_t end = 0;
    for (const messages::Extent message : messages::extents(stored)) {
      REQUIRE(message.offset >= end);
      end = message.end();
    }
    REQUIRE(end <= stored.size());
    const Bytes again = messages::join(messages::split(stored));
    REQUIRE(again.size() <= stored.size());
    REQUIRE(messages::split(again) == messages::split(stored));
  }
}

}  // namespace
}  // namespace braid::test
