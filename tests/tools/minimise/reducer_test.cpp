#include "minimise/reducer.hpp"

#include <string>

#include <doctest/doctest.h>

#include <braid/base/messages.hpp>
#include <braid/base/random.hpp>

namespace braid::minimise {
namespace {

std::string noise(std::size_t size, std::uint64_t seed = 1) {
  Random random(seed);
  std::string text(size, ' ');
  for (char& each : text) each = static_cast<char>(random.between('a', 'z'));
  return text;
}

struct Reduced {
  std::string text;
  std::size_t runs = 0;
};

Reduced reduce(const std::string& input, const std::function<bool(std::string_view)>& test,
               const std::vector<std::uint64_t>& slots = {}) {
  REQUIRE(test(input));
  std::size_t runs = 0;
  Reducer reducer(
      bytes_of(input), slots, [&](ByteView bytes) { return ++runs, test(text_of(bytes)); },
      [](std::string_view) {});
  reducer.reduce();
  return {std::string(text_of(reducer.best())), runs};
}

bool holds(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

TEST_CASE("a word is found wherever it lies, in few runs") {
  for (const std::size_t offset : {0U, 1U, 2047U, 4091U}) {
    const Reduced reduced = reduce(noise(4096).replace(offset, 5, "BOOM!"),
                                   [](std::string_view text) { return holds(text, "BOOM!"); });
    CHECK(reduced.text == "BOOM!");
    CHECK(reduced.runs < 100);
  }
}

TEST_CASE("bytes at fixed offsets keep their places, and a long filler costs few runs") {
  constexpr std::size_t far = 200'000;
  const Reduced reduced =
      reduce(noise(1 << 18).replace(7, 1, "A").replace(far, 1, "B"), [](std::string_view text) {
        return text.size() > far && text[7] == 'A' && text[far] == 'B';
      });
  CHECK(reduced.text == std::string(far + 1, '0').replace(7, 1, "A").replace(far, 1, "B"));
  CHECK(reduced.runs < 1000);
}

TEST_CASE("needless records go, and the one that matters shrinks with its length") {
  const auto record = [](char type, std::size_t size) {
    return std::string{type, static_cast<char>(size >> 8), static_cast<char>(size)} + noise(size);
  };
  // A record of type X with over 40 bytes, in a file that parses to its end.
  const auto overflows = [](std::string_view text) {
    bool found = false;
    while (text.size() >= 3 && (text[0] == 'R' || text[0] == 'X')) {
      const std::size_t size = view_of(text)[1] * 256U + view_of(text)[2];
      if (text.size() < 3 + size) return false;
      found = found || (text[0] == 'X' && size > 40);
      text.remove_prefix(3 + size);
    }
    return found && text.empty();
  };
  const std::string input =
      record('R', 701) + record('R', 333) + record('X', 1500) + record('R', 77) + record('R', 1469);
  CHECK(reduce(input, overflows).text == std::string{'X', 0, 41} + std::string(41, '0'));
}

TEST_CASE("fuzzed arguments are filled with zero bytes, which end them") {
  const auto test = [](std::string_view text) { return text.size() > 9 && text[9] == 'j'; };
  CHECK(reduce("abcdefghijkl", test, {8}).text == std::string(8, '\0') + "0j");
}

TEST_CASE("an input of which nothing matters becomes empty") {
  CHECK(reduce(noise(100), [](std::string_view) { return true; }).text.empty());
  CHECK(reduce("", [](std::string_view) { return true; }).runs == 0);
}

TEST_CASE("whatever the test, no single byte of the result can go or become filler") {
  for (std::uint64_t seed = 0; seed < 50; ++seed) {
    const std::string input = noise(300, seed);
    const auto test = [&](std::string_view text) {
      return holds(text, input.substr(seed, 3)) &&
             (text == input || content_hash(view_of(text)) % 3 != 0);
    };
    const std::string result = reduce(input, test).text;
    CHECK(test(result));
    for (std::size_t position = 0; position < result.size(); ++position) {
      CHECK_FALSE(test(std::string(result).erase(position, 1)));
      CHECK((result[position] == '0' || !test(std::string(result).replace(position, 1, "0"))));
    }
  }
}

TEST_CASE("messages are dropped, merged and reduced, with their framing intact") {
  std::vector<Bytes> sequence;
  for (const char* message : {"a\n", "xxUSERxx\n", "b\n", "c\n", "DEL", "ETE it\n", "d\n"}) {
    sequence.push_back(bytes_of(message));
  }
  const auto test = [](ByteView input) {
    const std::vector<Bytes> given = messages::split(input);
    REQUIRE(std::ranges::equal(messages::join(given), input));
    bool has_user = false;
    std::string rest;
    for (const Bytes& message : given) {
      if (has_user) rest += text_of(message);
      has_user = has_user || (holds(text_of(message), "USER") && message.back() == '\n');
    }
    return holds(rest, "DELETE");
  };
  Reducer reducer(messages::join(sequence), {}, test, [](std::string_view) {});
  reducer.reduce_messages();
  CHECK(messages::split(reducer.best()) == std::vector{bytes_of("USER\n"), bytes_of("DELETE")});
  CHECK(reducer.essential_bytes() == 11);
}

}  // namespace
}  // namespace braid::minimise
