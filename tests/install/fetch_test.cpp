// Braid through FetchContent, from a repository that holds the working tree.
#include <algorithm>
#include <fstream>
#include <sstream>

#include <doctest/doctest.h>

#include "install/user.hpp"
#include "support/marks.hpp"

namespace braid::test {
namespace {

namespace fs = std::filesystem;

// Commits the working tree to a repository of its own. Returns the options that fetch that commit.
Words publish(const fs::path& repository) {
  const Words git = Words{"env", "GIT_CONFIG_GLOBAL=/dev/null", "git", "--git-dir", repository} +
                    Words{"-c", "user.name=test", "-c", "user.email=test@invalid"};
  const Words tree = {"--work-tree", checkout};
  fs::create_directories(repository / "info");
  std::ofstream(repository / "info/exclude") << '/' << fs::relative(build_tree, checkout).native();
  output_of(run_command(git + Words{"init", "--bare"}));
  output_of(run_command(git + tree + Words{"add", "--all"}, checkout));
  output_of(run_command(git + tree + Words{"commit", "-m", "Test"}, checkout));
  std::string commit = output_of(run_command(git + Words{"rev-parse", "HEAD"}));
  commit.pop_back();
  return {"-DREPOSITORY=file://" + repository.native(), "-DTAG=" + commit};
}

// Returns the options with which `user` fetches Braid, and finds QEMU already built.
Words give_access(User& user) {
  static const TempDir repository;
  static const Words options = publish(repository.path());
  user.hidden = {checkout, build_tree};
  user.shown.insert(user.shown.end(), {repository.path(), qemu_cache});
  return options + User::with_qemu_cache();
}

// Returns the options with which Braid's objects come from this build, which has the same sources.
// The user's own file is compiled, and every library and program is linked anew.
Words reuse_objects(const User& user) {
  const fs::path objects = user.home / "objects";
  for (const auto& entry : fs::recursive_directory_iterator(build_tree)) {
    const fs::path file = entry.path().lexically_relative(build_tree);
    if (file.extension() != ".o" || *file.begin() == "tests") continue;
    fs::create_directories(objects / file.parent_path());
    fs::copy(entry, objects / file);
  }
  const std::string launcher = (user.project / "reuse_object.sh").native() + ";" + objects.native();
  return {"-DCMAKE_C_COMPILER_LAUNCHER=" + launcher, "-DCMAKE_CXX_COMPILER_LAUNCHER=" + launcher};
}

// All that the user's build would run.
Words commands_of(const User& user) {
  std::istringstream lines(output_of(user.run({"ninja", "-C", user.built, "-t", "commands"})));
  Words commands;
  for (std::string line; std::getline(lines, line);) commands.push_back(line);
  return commands;
}

bool mention(const Words& commands, std::string_view text) {
  return std::ranges::any_of(commands, [&](const auto& each) { return contains(each, text); });
}

TEST_CASE("a fuzzer that fetches Braid finds a crash, also once it is installed" * slow() *
          two_cores()) {
  User user;
  user.build(give_access(user) + reuse_objects(user) +
             Words{"-DSOURCES=smallest.cpp", "-DLIBRARIES=braid::braid"});
  user.check_finds_crash({user.built / "mine"});

  output_of(user.run({"cmake", "--install", user.built, "--prefix", user.home / "first"}));
  fs::rename(user.home / "first", user.home / "second");
  CHECK(files_in(user.home / "second/bin").size() == 2);
  CHECK(!fs::exists(user.home / "second/include"));
  CHECK(!fs::exists(user.home / "second/lib"));
  fs::remove_all(user.built);
  user.hidden.push_back(qemu_cache);
  user.shown = {user.home.path()};
  user.check_finds_crash({user.home / "second/bin/mine"});
}

TEST_CASE("a project without a build type gets an optimised Braid, and no more than it links") {
  User user;
  user.configure(give_access(user) + Words{"-DSOURCES=solve.cpp", "-DLIBRARIES=braid::executors"});
  const Words commands = commands_of(user);
  for (const std::string& command : commands) {
    if (!contains(command, " -c ")) continue;
    INFO(command);
    const bool braids = !command.ends_with("/project/solve.cpp");
    CHECK(contains(command, " -O3 ") == braids);
    CHECK(contains(command, " -w ") == braids);
  }
  CHECK(mention(commands, "bin/braid-qemu-x86_64"));
  CHECK(!mention(commands, "braid-qemu-arm"));
  CHECK(!mention(commands, "braid_stages"));
  CHECK(contains(output_of(user.run({"ctest", "--test-dir", user.built, "-N"})), "Total Tests: 0"));
  CHECK(!fs::exists(user.built / "compile_commands.json"));
}

// That they link and work alone is shown with an installation, where it costs less.
TEST_CASE("the solvers are configured from source with no library that only the fuzzers need") {
  User user;
  user.keep_only_modules({"z3", "libxxhash"});
  user.configure(give_access(user) + Words{"-DBRAID_WITH_QEMU=OFF", "-DSOURCES=solve.cpp",
                                           "-DLIBRARIES=braid::solvers"});
  CHECK(!contains(contents_of(user.built / "CMakeCache.txt"), "tomlplusplus_DIR"));
  const Words commands = commands_of(user);
  CHECK(mention(commands, "braid_solvers"));
  CHECK(!mention(commands, "qemu"));
  CHECK(!mention(commands, "braid_framework"));
}

}  // namespace
}  // namespace braid::test
