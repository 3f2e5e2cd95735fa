// Whole programs cannot tell that the fast translator runs them, and nor can the fuzzer.
#include <csignal>
#include <filesystem>

#include <doctest/doctest.h>

#include <braid/base/files.hpp>

#include "translators.hpp"

namespace braid::test {
namespace {

struct Manners {
  // The later rounds run on translations that are linked, and then on ones that are inherited.
  void check(const std::string& deed, const std::string& ending, const std::string& output = "") {
    CAPTURE(deed);
    for (Translators* each : {&restored, &restored, &forked, &forked}) {
      CHECK(each->difference(deed) == "");
      CHECK(each->fast.ending(deed) == ending);
      CHECK(each->fast.executor.last_words() == output);
    }
  }

  void check_as_native(const std::string& deed) {
    const Finished native = run_command({"sh", "-c", R"(printf %s "$1" | "$0")", program, deed});
    REQUIRE(native.status == 0);
    check(deed, "exit 0", native.err);
  }

  std::string program = target("fast/manners");
  Translators restored{{"--", program}};
  Translators forked{{"--executor-mode", "fork", "--", program}};
};

TEST_CASE_FIXTURE(Manners, "flags, the stack and the registers are as they are natively") {
  for (const char* deed :
       {"flags", "returns", "red_zone", "long_jumps", "read_only_stack", "resumed_fault",
        "masked_load", "rounding", "thread_pointers", "second_segment"}) {
    check_as_native(deed);
  }
}

// Each deed has new emulators, since they leave code to TCG once it has changed often.
TEST_CASE("code that a program makes or changes runs as it does natively") {
  for (const char* deed :
       {"writable_code", "reprotected_code", "code_that_changes_itself", "stack_among_code",
        "replaced_code", "patched_program", "code_in_child"}) {
    Manners().check_as_native(deed);
  }
  Manners().check("unmapped_code", "crash 11", "1 1 ");
}

TEST_CASE_FIXTURE(Manners, "a crash has the same signal, edges and work under both translators") {
  for (const char* deed : {"blocked_division", "division_after_execve", "float_trap"})
    check(deed, "crash 8");
  for (const char* deed : {"stack_overflow", "wild_return", "return_into_data"})
    check(deed, "crash 11");
}

TEST_CASE_FIXTURE(Manners, "a hang has the same edges and work under both translators") {
  for (Translators* each : {&restored, &restored, &forked}) {
    each->most_work = 100'000;
    CHECK(each->difference("endless_loop") == "");
  }
}

TEST_CASE_FIXTURE(Manners, "instructions beyond the allow-list never reach the host") {
  check("old_system_call", "exit 0", "1 ");
  for (const char* deed : {"protection_keys", "hardware_randomness", "wide_vectors"})
    check(deed, "crash 4");
  CHECK(restored.difference("fast_system_call") == "");
}

TEST_CASE("the status says which translator is in use") {
  const auto translator = [](const Harness& harness) {
    Status status;
    harness.executor.report(status);
    return std::map(status.facts.begin(), status.facts.end()).at("translator");
  };
  const Translators translators({"--", target("fast/manners")});
  CHECK(translator(translators.fast) == "fast");
  CHECK(translator(translators.tcg) == "TCG");
}

void check_seeds(const std::string& seeds, const Words& command) {
  CAPTURE(seeds);
  Translators translators(Words{"--"} + command);
  for (const auto& seed :
       std::filesystem::directory_iterator(BRAID_SOURCE_DIR "/bench/seeds/" + seeds)) {
    Bytes input = read_file(seed.path(), 1 << 20);
    Random random(1);
    for (int round = 0; round < 8; ++round) {
      CHECK(translators.difference(text_of(input)) == "");
      CHECK(translators.difference(text_of(input), LogComparisons{}, LogCalls{}) == "");
      CHECK(translators.fast.edges().size() > 20);
      random.pick(input) = random.byte();
    }
  }
}

TEST_CASE("real programs give the same edges, work and comparisons under both translators") {
  check_seeds("readelf", {"readelf", "-a", "/dev/stdin"});
  check_seeds("djpeg", {"djpeg"});
  check_seeds("xmllint", {"xmllint", "-"});
}

}  // namespace
}  // namespace braid::test
