#include <braid/framework/command_line/command_line.hpp>

#include <doctest/doctest.h>

#include "support/command.hpp"
#include "support/errors.hpp"

namespace braid::test {
namespace {

struct CommandLine {
  CommandLine() {
    declare_campaign_options(declarations, settings);
    declare_target_options(declarations, settings.target);
    declarations.ignored({"-Q", "", "QEMU is always used"});
  }

  Words read(const Words& words) {
    std::vector<const char*> argv = {"/bin/tool"};
    for (const std::string& word : words) argv.push_back(word.c_str());
    return read_command_line(static_cast<int>(argv.size()), argv.data(), {}, declarations).value();
  }

  std::string error_of(const Words& words) {
    return usage_error_of([&] { read(words); });
  }

  Declarations declarations;
  Settings settings;
};

TEST_CASE_FIXTURE(CommandLine, "options are applied, and the target's words are left alone") {
  CHECK(read({"-i", "in", "--time=5", "--until-crash", "--dict", "a", "--dict", "b", "--", "prog",
              "-o", "--", "@@"}) == Words{"prog", "-o", "--", "@@"});
  CHECK(settings.seeds == "in");
  CHECK(settings.seconds == 5);
  CHECK(settings.until_crash);
  CHECK(settings.dictionaries == Words{"a", "b"});
  CHECK(settings.output.empty());
}

TEST_CASE_FIXTURE(CommandLine, "without --, the first plain word starts the target's command") {
  CHECK(read({"-o", "out", "prog", "-i", "x", "--", "y"}) == Words{"prog", "-i", "x", "--", "y"});
  CHECK(settings.seeds.empty());
}

TEST_CASE_FIXTURE(CommandLine, "a value may be a lone dash, or hold commas and brackets") {
  read({"-i", "-", "--env", "LIST=[a,b]", "-o", "[x,y]", "prog"});
  CHECK(settings.seeds == "-");
  CHECK(settings.target.environment == Words{"LIST=[a,b]"});
  CHECK(settings.output == "[x,y]");
}

TEST_CASE_FIXTURE(CommandLine, "an error names the flag and what it takes") {
  CHECK(error_of({"--frob", "prog"}) == "there is no option '--frob'; see tool --help");
  CHECK(error_of({"--time", "1.5"}) == "--time takes a whole number of at least 0, not '1.5'");
  CHECK(contains(error_of({"--timeout", "0"}), "--timeout takes a whole number from 1 to"));
  CHECK(contains(error_of({"--execs", "99999999999999999999"}), "--execs takes"));
  CHECK(error_of({"--env", "=X"}) == "--env takes NAME=VALUE or NAME, not '=X'");
  CHECK(contains(error_of({"--seed"}), "--seed"));
}

TEST_CASE_FIXTURE(CommandLine, "an ignored flag is accepted, and named") {
  read({"-Q", "prog"});
  CHECK(declarations.notices() == Words{"-Q is ignored: QEMU is always used"});
}

TEST_CASE_FIXTURE(CommandLine, "a flag that two parts declare sets both") {
  std::uint64_t first = 0;
  std::uint64_t second = 0;
  declarations.option({"--depth", "N", ""}, first);
  declarations.option({"--depth", "N", ""}, second);
  read({"--depth", "3"});
  CHECK(first == 3);
  CHECK(second == 3);
}

TEST_CASE("what a program throws decides its exit status") {
  CHECK(exit_status_of("test", [] {}) == 0);
  CHECK(exit_status_of("test", [] { throw Stopped{}; }) == 0);
  CHECK(exit_status_of("test", [] { throw UsageError("an expected error"); }) == 2);
  CHECK(exit_status_of("test", [] { throw std::runtime_error("an expected error"); }) == 1);
}

}  // namespace
}  // namespace braid::test
