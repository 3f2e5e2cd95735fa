// The tracer on each CPU.
#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include <braid/base/random.hpp>
#include <braid/base/text.hpp>

#include "cpus.hpp"
#include "support/harness.hpp"
#include "support/tracing.hpp"

namespace braid::test {
namespace {

// The ends of a range are where flags and saturation differ.
Bytes random_operands(Random& random, bool extreme) {
  constexpr std::array<std::uint8_t, 5> extremes = {0, 1, 0x7f, 0x80, 0xff};
  Bytes operands(64);
  for (std::uint8_t& byte : operands) {
    byte = extreme ? extremes[random.next() % extremes.size()]
                   : static_cast<std::uint8_t>(random.next());
  }
  return operands;
}

Bytes for_case(std::size_t number, Bytes operands) {
  operands.insert(operands.begin(), {static_cast<std::uint8_t>(number), 0});
  return operands;
}

Words case_names(const std::string& cpu) {
  const TempDir dir;
  const std::string out = run_command({program("braid"), "run", "-i", dir.write("list", "?"),
                                       "--show-output", "--", target(cpu, "instructions")})
                              .out;
  return split(out.substr(0, out.find("memcpy\n")) + "memcpy", "\n");
}

TEST_CASE("each CPU's models can be solved, and agree with the emulator on random operands") {
  for (const std::string& cpu : other_cpus + Words{"mipsel"}) {
    Tracing tracing({"--", target(cpu, "instructions")});
    const Words names = case_names(cpu);
    REQUIRE(names.size() > 15);
    Random random(1);
    for (std::size_t number = 0; number < names.size(); ++number) {
      INFO(cpu, " ", names[number]);
      CHECK(tracing.trace(for_case(number, Bytes(64))).outcome == Outcome::exit);
      CHECK(tracing.last_branch_leads_to_abort());
      for (int round = 0; round < 12; ++round) {
        tracing.trace(for_case(number, random_operands(random, round % 2 == 0)));
        CHECK(tracing.mismatches() == 0);
        CHECK(read_concretised(tracing.pools()).empty());
      }
    }
  }
}

TEST_CASE("ARM's conditions hold in a trace just when they do in a plain run") {
  for (const std::string cpu : {"arm", "armel", "aarch64"}) {
    CAPTURE(cpu);
    const Words command = {"--", target(cpu, "conditions")};
    Tracing tracing(command);
    Harness plain(command);
    Random random(1);
    for (std::size_t round = 0; round < 200; ++round) {
      Bytes input = random_operands(random, round % 2 == 0);
      // Equal operands, of either size.
      if (round % 5 < 2)
        std::copy_n(input.begin(), 4 << round % 5, input.begin() + (4 << round % 5));
      CHECK(tracing.trace(input).code == plain.run(text_of(input)).code);
      CHECK(tracing.mismatches() == 0);
    }
  }
}

TEST_CASE("library functions are found on each CPU, and their models make the trace small") {
  for (const std::string& cpu : other_cpus) {
    CAPTURE(cpu);
    const Challenge each = challenge("str_strcmp");
    Tracing modelled(Words{"--"} + command_on(cpu, each));
    Tracing unmodelled(Words{"--"} + command_on(cpu, each), {"models"});
    const Bytes input(each.solution.begin(), each.solution.end());
    modelled.trace(input);
    unmodelled.trace(input);
    CHECK(modelled.branches() < unmodelled.branches());
    CHECK(unmodelled.mismatches() == 0);
  }
}

TEST_CASE("braid trace --check finds no mismatch in any challenge on each CPU") {
  for (const std::string& cpu : other_cpus) {
    for (const Challenge& each : challenges_on(cpu)) {
      const TempDir dir;
      dir.write("in/zeros", std::string(64, '\0'));
      dir.write("in/solution", each.solution);
      const Finished trace =
          run_command(Words{program("braid"), "trace", "-i", "in", "--check", "--json", "--"} +
                          command_on(cpu, each),
                      dir.path());
      INFO(cpu, " ", each.name, trace.err);
      REQUIRE(trace.status == 0);
      CHECK(nlohmann::json::parse(trace.out)["mismatches"] == 0);
    }
  }
}

}  // namespace
}  // namespace braid::test
