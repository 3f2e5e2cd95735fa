// What afl-fuzz's flags and variables become.
#include <braid/fuzzers/afl_dialect.hpp>

#include <cstdlib>

#include <doctest/doctest.h>

#include <braid/framework/command_line/command_line.hpp>

#include "support/errors.hpp"
#include "support/targets.hpp"

namespace braid::test {
namespace {

using Variables = std::vector<std::pair<const char*, const char*>>;

struct SetVariables {
  explicit SetVariables(Variables given) : variables(std::move(given)) {
    for (const auto& [name, value] : variables) setenv(name, value, 1);
  }
  ~SetVariables() {
    for (const auto& [name, value] : variables) unsetenv(name);
  }
  SetVariables(const SetVariables&) = delete;
  SetVariables& operator=(const SetVariables&) = delete;

  Variables variables;
};

Settings settings_of(const Words& flags, const Variables& variables = {}) {
  const SetVariables set(variables);
  const Words words = Words{"braid", "-o", "out"} + flags + Words{"/bin/true", "-x", "@@"};
  std::vector<const char*> argv;
  argv.reserve(words.size());
  for (const std::string& word : words) argv.push_back(word.c_str());
  Settings settings;
  Declarations declarations;
  declare_campaign_options(declarations, settings);
  declare_target_options(declarations, settings.target);
  const Dialect dialect = afl_dialect();
  dialect.declare(declarations, settings);
  settings.target.command =
      read_command_line(static_cast<int>(argv.size()), argv.data(), dialect, declarations)
          .value_or(Words{});
  dialect.finish(settings);
  return settings;
}

std::string refusal_of(const Words& flags, const Variables& variables = {}) {
  return usage_error_of([&] { settings_of(flags, variables); });
}

TEST_CASE("afl-fuzz's flags are read in each of getopt's forms") {
  const Settings settings = settings_of(
      {"-QdCt50+", "-c", "-", "-L",  "-1",      "-T", "-banner", "-g8",  "-I", "[ -f a,b ]",
       "-Mmain",   "-F", "a", "-Fb", "-NnOARu", "-B", "map",     "-m1G", "-i", "-"});
  CHECK(settings.target.command == Words{"/bin/true", "-x", "@@"});
  CHECK(settings.explore_crashes);
  CHECK(settings.target.timeout_ms == 50);
  CHECK(settings.target.memory_mb == 1024);
  CHECK(settings.min_len == 8);
  CHECK(settings.crash_command == "[ -f a,b ]");
  CHECK(settings.foreign_queues == Words{"a", "b"});
  CHECK(settings.seeds == "-");
}

TEST_CASE("a mode or a variable without which the campaign would be another is refused") {
  CHECK(contains(refusal_of({"-U"}), "Unicorn"));
  CHECK(contains(refusal_of({"-Y"}), "Nyx"));
  CHECK(contains(refusal_of({"-W"}), "Wine"));
  for (const auto& variable : Variables{{"AFL_PYTHON_MODULE", "m"},
                                        {"AFL_CUSTOM_MUTATOR_LIBRARY", "m.so"},
                                        {"AFL_CUSTOM_MUTATOR_ONLY", "1"},
                                        {"AFL_POST_LIBRARY", "m.so"},
                                        {"AFL_QEMU_PERSISTENT_HOOK", "h.so"},
                                        {"AFL_QEMU_INST_RANGES", "libz.so,0x4000-0x5000"},
                                        {"AFL_TARGET_ENV", "A='open"},
                                        {"AFL_TARGET_ENV", "A=1 B"},
                                        {"AFL_EXIT_ON_TIME", "soon"}}) {
    CHECK(contains(refusal_of({}, {variable}), variable.first));
  }
  CHECK(settings_of({}, {{"AFL_PYTHON_MODULE", ""}}).output == "out");
}

TEST_CASE("the variables that change a campaign are honoured, and a flag wins over one") {
  const Settings settings = settings_of({"-G", "99", "-t", "20", "-S", "two", "--env", "A=flag"},
                                        {{"AFL_TARGET_ENV", R"( A=1  B="x 'y'" C='' D=e=f)"},
                                         {"AFL_CRASH_EXITCODE", "-1"},
                                         {"AFL_USE_QASAN", "1"},
                                         {"AFL_EXIT_ON_TIME", "7"},
                                         {"AFL_BENCH_UNTIL_CRASH", "1"},
                                         {"AFL_INPUT_LEN_MIN", "3"},
                                         {"AFL_INPUT_LEN_MAX", "5"},
                                         {"AFL_HANG_TMOUT", "300"},
                                         {"AFL_NO_SYNC", "1"},
                                         {"AFL_QEMU_INST_RANGES", "libpng16.so,libc-2.31.so"},
                                         {"AFL_QEMU_EXCLUDE_RANGES", "libz"}});
  const Target& target = settings.target;
  CHECK(target.environment == Words{"A=1", "B=x 'y'", "C=", "D=e=f", "A=flag"});
  CHECK(target.crash_exit_codes == std::vector<std::uint64_t>{255});
  CHECK(target.check_heap);
  CHECK(settings.dry_seconds == 7);
  CHECK(settings.until_crash);
  CHECK(settings.min_len == 3);
  CHECK(target.max_len == 99);
  CHECK(target.timeout_ms == 300);
  CHECK(settings.sync.empty());
  CHECK(target.cover == Words{"libpng16.so", "libc-2.31.so", "/bin/true"});
  CHECK(target.no_cover == Words{"libz"});
}

TEST_CASE("every other variable is named once, and the campaign runs") {
  const TempDir dir;
  const Words names = {"AFL_SKIP_CPUFREQ", "AFL_NO_UI",   "AFL_QEMU_PERSISTENT_ADDR",
                       "AFL_NO_SUCH",      "QASAN_DEBUG", "QEMU_STRACE"};
  Words command = {"env"};
  for (const std::string& name : names) command.push_back(name + "=1");
  const Finished fuzzer =
      run_command(command + Words{program("braid"), "fuzz", "-E", "20", "-o", dir / "out"} +
                  challenge("magic32").command);
  REQUIRE_MESSAGE(fuzzer.status == 0, fuzzer.err);
  for (const std::string& name : names) {
    CHECK_MESSAGE(contains(fuzzer.err, name), name);
    CHECK(fuzzer.err.find(name) == fuzzer.err.rfind(name));
  }
}

TEST_CASE("AFL_IGNORE_TIMEOUTS saves no hang, and nothing in its place") {
  for (const std::string value : {"", "1"}) {
    const TempDir dir;
    dir.write("foreign/slow", "spin");
    dir.write("foreign/other", "exit");
    const Finished fuzzer = run_command(
        {"env", "AFL_IGNORE_TIMEOUTS=" + value, program("braid"), "fuzz", "-E", "8", "-t", "50",
         "-s", "1", "-F", dir / "foreign", "-o", dir / "out", target("endings"), "@@"});
    REQUIRE_MESSAGE(fuzzer.status == 0, fuzzer.err);
    CHECK(files_in(dir / "out/default/hangs").size() == (value.empty() ? 1 : 0));
    CHECK(files_in(dir / "out/default/crashes").empty());
  }
}

}  // namespace
}  // namespace braid::test
