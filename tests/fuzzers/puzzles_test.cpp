// `braid fuzz` on the challenges, and on more floats, checksums, lengths and numbers in text.
#include <csignal>
#include <filesystem>

#include <doctest/doctest.h>

#include "support/marks.hpp"
#include "support/targets.hpp"

namespace braid::test {
namespace {

struct Puzzles {
  // From 64 zero bytes, and only if the saved input aborts the program natively.
  [[nodiscard]] bool solves(const Words& command, int execs, const Words& flags = {}) const {
    std::filesystem::remove_all(dir / "out");
    const Finished fuzzer =
        run_command(Words{program("braid"), "fuzz", "--seed", "1", "--execs", std::to_string(execs),
                          "--until-crash", "-o", "out", "-i", zeros} +
                        flags + Words{"--"} + command,
                    dir.path());
    REQUIRE_MESSAGE(fuzzer.status == 0, fuzzer.err);
    const auto crashes = files_in(dir / "out/default/crashes");
    return !crashes.empty() && aborts(command, contents_of(crashes[0]));
  }

  // The solver is off, since executors without a tracer must manage too. The first puzzle is beyond
  // a fuzzer without `stage`.
  void check(const std::string& stage, const Words& puzzles) const {
    constexpr int execs = 20'000;
    const Words no_solver = {"--disable", "tracer,solver"};
    for (const std::string& puzzle : puzzles) {
      for (const char* build : {"kinds", "kinds_unoptimised"}) {
        CHECK_MESSAGE(solves({target(build), puzzle, "@@"}, execs, no_solver),
                      (build + (' ' + puzzle)));
      }
    }
    CHECK_FALSE(solves({target("kinds"), puzzles.front(), "@@"}, execs,
                       {"--disable", "tracer,solver," + stage}));
  }

  [[nodiscard]] static bool aborts(const Words& command, const std::string& input) {
    const Words from_file = {"sh", "-c", R"(exec "$0" <"$1")", command[0], "@@"};
    return native_ending(command.back() == "@@" ? command : from_file, input) ==
           "crash " + std::to_string(SIGABRT);
  }

  TempDir dir;
  std::string zeros = dir.write("zeros", std::string(64, '\0'));
};

TEST_CASE_FIXTURE(Puzzles, "every challenge is solved" * slow()) {
  for (const Challenge& each : challenges()) {
    CHECK_MESSAGE(solves(each.command, 30'000), each.name);
  }
}

TEST_CASE_FIXTURE(Puzzles, "floating-point comparisons are solved") {
  check("solve-functions", {"float_curved", "float_direct", "float_distance", "float_linear",
                            "float_loop", "float_text"});
}

TEST_CASE_FIXTURE(Puzzles, "what lies behind a checksum is reached") {
  check("find-checksums", {"sums_nested", "sum_in_front", "sum_of_one_byte", "sums_in_records",
                           "sum_in_text", "sum_as_digest"});
}

TEST_CASE_FIXTURE(Puzzles, "inputs get the lengths that they need") {
  check("fit-lengths", {"length_exact", "length_stated", "length_covered", "length_far_in",
                        "length_of_string", "length_of_read"});
}

TEST_CASE_FIXTURE(Puzzles, "numbers are written out where there were no digits") {
  check("patch-numerals",
        {"text_bases", "text_scanned", "text_by_hand", "text_computed", "text_streamed"});
}

TEST_CASE_FIXTURE(Puzzles, "Z3 gets a hard condition at a branch that has gone both ways") {
  CHECK(solves({target("kinds"), "closed_branch", "@@"}, 20'000));
}

TEST_CASE_FIXTURE(Puzzles, "a checksum that is repaired does not hold the solver back") {
  CHECK(solves({target("kinds"), "equations_behind_sum", "@@"}, 20'000));
}

TEST_CASE_FIXTURE(Puzzles, "the challenges of these kinds need no solver") {
  for (const char* name : {"float_compare", "crc32_stored", "sum_checksum", "num_atoi"}) {
    CHECK_MESSAGE(solves(challenge(name).command, 5000, {"--disable", "tracer,solver"}), name);
  }
}

}  // namespace
}  // namespace braid::test
