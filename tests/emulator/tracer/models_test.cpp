// Every modelled instruction and library function: see tests/targets/programs/instructions.c.
#include <doctest/doctest.h>

#include <braid/base/random.hpp>
#include <braid/base/text.hpp>

#include "support/tracing.hpp"

namespace braid::test {
namespace {

std::vector<std::string> case_names() {
  return split(run_command({target("instructions"), "--list"}).out, "\n");
}

Bytes input_for(std::size_t number) {
  Bytes input(2 + 64);
  input[0] = static_cast<std::uint8_t>(number);
  input[1] = static_cast<std::uint8_t>(number >> 8);
  return input;
}

TEST_CASE("each model can be solved for a chosen result") {
  // Some results include undefined flags, which the models give as TCG does.
  Tracing tracing({"--", target("instructions")}, {"fast-translation"});
  const std::vector<std::string> names = case_names();
  REQUIRE(names.size() > 250);
  for (std::size_t number = 0; number < names.size(); ++number) {
    CAPTURE(names[number]);
    CHECK(tracing.trace(input_for(number)).outcome == Outcome::exit);
    CHECK(read_concretised(tracing.pools()).empty());
    CHECK(tracing.last_branch_leads_to_abort());
  }
}

TEST_CASE("each model agrees with the emulator on random operands") {
  // The ends of a range are where flags and saturation differ.
  constexpr std::array<std::uint8_t, 5> extremes = {0, 1, 0x7f, 0x80, 0xff};
  // Without the library's models, its own vector code is traced.
  for (const Words& disabled : {Words{}, Words{"models", "modes"}}) {
    Tracing tracing({"--", target("instructions")}, disabled);
    const std::vector<std::string> names = case_names();
    Random random(1);
    for (std::size_t number = 0; number < names.size(); ++number) {
      CAPTURE(names[number]);
      for (int round = 0; round < (disabled.empty() ? 12 : 2); ++round) {
        Bytes input = input_for(number);
        for (std::uint8_t& byte : std::span(input).subspan(2)) {
          byte = round % 2 == 0 ? static_cast<std::uint8_t>(random.next())
                                : extremes[random.next() % extremes.size()];
        }
        tracing.trace(input);
        CHECK(tracing.mismatches() == 0);
        CHECK_FALSE(read_concretised(tracing.pools()).contains("overwritten unseen"));
      }
    }
  }
}

}  // namespace
}  // namespace braid::test
