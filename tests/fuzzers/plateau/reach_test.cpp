// Inputs that are far from the seed, or that must keep a structure.
#include <algorithm>

#include "campaign.hpp"

namespace braid::test {
namespace {

std::string chunk(const std::string& tag, const std::string& contents) {
  return tag + static_cast<char>(contents.size() >> 8) + static_cast<char>(contents.size()) +
         contents;
}

TEST_CASE_FIXTURE(Plateau, "an input grows to any length that a comparison asks for") {
  command = {target("plateau/far_away"), "long"};
  CHECK(finds(2000));
}

TEST_CASE_FIXTURE(Plateau, "fuzzolic solves for a number that needs more digits") {
  fuzzer = {program("fuzzolic")};
  command = {target("plateau/far_away"), "digits"};
  seed = "12 5\n";
  CHECK(finds(5000));
}

TEST_CASE_FIXTURE(Plateau,
                  "eclipser solves a check that follows more comparisons than a log holds") {
  fuzzer = {program("eclipser")};
  command = {target("plateau/far_away"), "hot"};
  CHECK(finds(1000));
}

TEST_CASE_FIXTURE(Plateau, "the many conditions on one byte of a slow seed do not hold eclipser") {
  fuzzer = {program("eclipser")};
  command = {target("plateau/slow_checks")};
  seed = std::string(16, '\0');
  CHECK(finds(300, "havoc"));
}

TEST_CASE_FIXTURE(Plateau, "nested sizes stay right while chunks are repeated and grown") {
  const std::string data = chunk("DATA", "some contents");
  seed = chunk("LIST", data + chunk("LIST", data + chunk("DATA", "more")) + data) + data;
  for (const Words& argument : {Words{}, Words{"long"}}) {
    CAPTURE(argument.size());
    command = Words{target("plateau/chunks")} + argument;
    const std::string solving = "input-to-state,grey-concolic,tracer,solver";
    CHECK(finds(50'000, solving));
    CHECK_FALSE(finds(50'000, solving + ",structure"));
  }
}

TEST_CASE_FIXTURE(Plateau, "each link of a chain of checks takes few runs") {
  command = {target("plateau/chain")};
  seed = std::string(1024, '\0');
  const std::string others = "havoc,grey-concolic,tracer,solver,trim";
  CHECK(finds(5000, others));
  // The stage also follows the switches of what it takes from input-to-state.
  for (const char* part : {",patch-ahead", ",input-to-state", ",patch-integers", ",patch-calls"})
    CHECK_MESSAGE(!finds(5000, others + part), part);
}

TEST_CASE_FIXTURE(Plateau, "the few bytes that new code decides on are found and swept") {
  command = {target("plateau/selectors")};
  seed = std::string(16384, '\0');
  const std::string solving = "input-to-state,grey-concolic,tracer,solver";
  CHECK(finds(10'000, solving));
  CHECK_FALSE(finds(10'000, solving + ",hot-bytes"));
}

TEST_CASE_FIXTURE(Plateau, "a crash or a hang does not hide the code behind it") {
  seed = std::string(256, 'x');
  const auto traps = [&](const std::string& disabled) {
    start_afresh({"--execs", "10000"}, disabled);
    return std::ranges::any_of(crashes(),
                               [](const auto& file) { return contains(file.native(), "sig:04"); });
  };
  for (const std::string failure : {"index", "hang", "assertion"}) {
    CAPTURE(failure);
    command = {target("plateau/blocked"), failure};
    CHECK(traps(""));
    CHECK_FALSE(traps("bypass"));
  }
}

TEST_CASE_FIXTURE(Plateau, "a text is recombined with words that only the program has") {
  command = {target("plateau/language")};
  seed = "add(1, negate(2));\nnegate(add(3, 4));\n";
  CHECK(finds(50'000));
  CHECK_FALSE(finds(50'000, "vocabulary"));
  CHECK_FALSE(finds(50'000, "text"));
}

}  // namespace
}  // namespace braid::test
