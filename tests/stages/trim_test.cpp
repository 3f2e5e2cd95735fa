#include <braid/stages/trim.hpp>

#include <doctest/doctest.h>

namespace braid::test {
namespace {

TEST_CASE("a tail that is never read goes in a logarithmic number of runs") {
  const Bytes rest = trimmed(Bytes(1 << 20), {.max_runs = 20},
                             [](const Bytes& input) { return input.size() >= 1000; });
  CHECK(rest.size() == 1000);
}

TEST_CASE("trimming stays within its runs, and leaves alone what it cannot shorten") {
  int runs = 0;
  const Bytes input(5000, 'x');
  CHECK(trimmed(input, {.max_runs = 50}, [&](const Bytes&) { return ++runs < 0; }) == input);
  CHECK(runs == 50);
}

TEST_CASE("trimming keeps the shortest size") {
  CHECK(trimmed(Bytes(1000), {.shortest = 100, .max_runs = 1000}, [](const Bytes&) {
          return true;
        }).size() == 100);
}

TEST_CASE("trimming moves no fixed byte") {
  const auto ends_well = [](const Bytes& input) { return input.back() == '!'; };
  const Bytes rest = trimmed(bytes_of("argument........file...!"), {8, 9, 100}, ends_well);
  CHECK(text_of(rest) == "argument...!");
}

TEST_CASE("trimming drops messages and shortens the others") {
  std::vector<Bytes> sequence(20, bytes_of("noise"));
  sequence[3] = bytes_of("login" + std::string(500, ' '));
  sequence[17] = bytes_of("quit");
  const Bytes rest =
      trimmed_messages(messages::join(sequence), {0, 5, 200}, [](const Bytes& input) {
        REQUIRE(messages::join(messages::split(input)) == input);
        const std::string_view text = text_of(input);
        return text.find("quit", text.find("login")) != std::string_view::npos;
      });
  CHECK(messages::split(rest) == std::vector{bytes_of("login"), bytes_of("quit")});
}

}  // namespace
}  // namespace braid::test
