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

}  // namespace
}  // namespace braid::test
