// Seeded programs of random system calls, on several threads, have the same results under the
// emulator as natively. targets/interpreter.c runs them. BRAID_DIFFERENTIAL=N tries N times as
// many.
#include <algorithm>
#include <cstdlib>
#include <optional>

#include <doctest/doctest.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <braid/base/random.hpp>

#include "support/harness.hpp"

namespace braid::test {
namespace {

// The transcript has to fit in what the executor keeps of standard error.
constexpr std::size_t most_steps_before_snapshot = 50;
constexpr std::size_t steps_in_input = 70;
constexpr std::size_t inputs_per_worker = 5;

Words random_steps(Random& random, std::size_t count) {
  Words steps(count);
  for (std::string& step : steps) step = std::to_string(random.next());
  return steps;
}

struct Folder : TempDir {
  Folder() { write("old", "a file that was there before the program"); }
};

struct Program {
  std::string input;
  std::string transcript;  // Of the native run.
};

Program run_natively(const Words& first_part, const Words& rest) {
  const Folder folder;
  const std::string input = fmt::to_string(fmt::join(rest, " "));
  const Finished run =
      run_command(Words{"sh", "-c", R"(exec "$@" < "$0")", folder.write("input", input),
                        target("differential/x86_64"), "native"} +
                      first_part,
                  folder.path());
  REQUIRE_MESSAGE(run.status == 0, run.err);
  REQUIRE(std::ranges::count(run.err, '\n') > steps_in_input / 4);
  return {input, run.err};
}

// The calls on which the two agree, and then the first on which they do not.
std::optional<std::string> first_difference(std::string_view native, std::string_view emulated) {
  if (native == emulated) return std::nullopt;
  const std::string_view same(native.begin(), std::ranges::mismatch(native, emulated).in1);
  const std::size_t start = same.rfind('\n') + 1;
  const auto line_of = [&](std::string_view text) {
    return text.substr(start, text.find('\n', start) - start);
  };
  return fmt::format("{}native:   {}\nemulated: {}", same.substr(0, start), line_of(native),
                     line_of(emulated));
}

// Returns the share of runs after which the worker was restored. The first input runs again at the
// end, after the others have had their chance to leave something behind.
double compare(const Words& command, const std::vector<Program>& programs) {
  const Folder folder;
  Harness harness(Words{"--cwd", folder.path(), "--timeout", "60000"} + command);
  for (std::size_t run = 0; run <= programs.size(); ++run) {
    CAPTURE(run);
    const Program& program = programs[run % programs.size()];
    const std::string ending = harness.ending(program.input);
    const auto difference = first_difference(program.transcript, harness.executor.last_words());
    if (!difference && ending == "exit 0") continue;
    FAIL_CHECK(ending, " after\n", difference.value_or("the whole program"));
    break;
  }
  return harness.executor.restored_share();
}

// Every third program uses only objects of the snapshot, which the runtime then answers for.
void check_programs(const std::string& cpu, std::uint64_t count) {
  if (const char* factor = std::getenv("BRAID_DIFFERENTIAL")) count *= std::stoul(factor);
  double restored = 0;
  for (std::uint64_t seed = 0; seed < count; ++seed) {
    CAPTURE(seed);
    Random random(mix(seed, static_cast<std::uint64_t>(cpu.front()) * cpu.size()));
    const Words first_part =
        seed % 3 == 2
            ? Words{"objects"} + random_steps(random, most_steps_before_snapshot)
            : Words{"all"} + random_steps(random, random.below(most_steps_before_snapshot));
    std::vector<Program> programs(inputs_per_worker);
    for (Program& program : programs) {
      program = run_natively(first_part, random_steps(random, steps_in_input));
    }
    for (const std::string mode : {"auto", "fork"}) {
      CAPTURE(mode);
      const Words command = {"--executor-mode", mode, "--", target("differential/" + cpu),
                             "emulated"};
      restored += compare(command + first_part, programs);
    }
  }
  // Otherwise the two modes would be testing the same thing.
  CHECK(restored > 0.5 * static_cast<double>(count));
}

TEST_CASE("random system calls agree with Linux on x86-64") { check_programs("x86_64", 16); }
TEST_CASE("random system calls agree with Linux on i386") { check_programs("i386", 6); }
TEST_CASE("random system calls agree with Linux on ARM") { check_programs("arm", 6); }
TEST_CASE("random system calls agree with Linux on AArch64") { check_programs("aarch64", 6); }
TEST_CASE("random system calls agree with Linux on MIPS") { check_programs("mips", 6); }

}  // namespace
}  // namespace braid::test
