// Braid as `cmake --install` and the Debian package leave it.
#include <algorithm>
#include <iterator>
#include <set>
#include <sstream>

#include <doctest/doctest.h>

#include "install/user.hpp"
#include "support/marks.hpp"

namespace braid::test {
namespace {

namespace fs = std::filesystem;

Words words_of(const std::string& text) {
  std::istringstream stream(text);
  return {std::istream_iterator<std::string>(stream), {}};
}

Words files_under(const fs::path& folder) {
  Words files;
  for (const auto& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files.push_back(entry.path());
  }
  return files;
}

// Adds headers.cpp to the user's project, which includes every header.
void include_everything(const User& user, const fs::path& prefix) {
  std::string text;
  for (const std::string& header : files_under(prefix / "include")) {
    text += "#include <" + fs::relative(header, prefix / "include").native() + ">\n";
  }
  user.home.write("project/headers.cpp", text);
}

// An assertion may name the source file that it stands in. Nothing else may point back.
void check_forgets_its_origin(const fs::path& prefix) {
  const std::string strings =
      output_of(run_command(Words{"strings", "--data"} + files_under(prefix)));
  for (const std::string& word : words_of(strings)) {
    const auto names = [&](const fs::path& folder) {
      return contains(word, folder.native() + "/");
    };
    if (!names(checkout) && !names(build_tree) && !names(qemu_cache)) continue;
    const std::set<fs::path> sources = {".c", ".h", ".cpp", ".hpp", ".inc"};
    CHECK_MESSAGE(sources.contains(fs::path(word).extension()), word);
  }
}

TEST_CASE("a fuzzer built by clang against a moved prefix finds a crash, wherever it is copied" *
          slow() * two_cores()) {
  const User user;
  const fs::path prefix = user.install();
  check_forgets_its_origin(prefix);
  CHECK(fs::exists(prefix / "include/braid/fuzzers/default_stages.hpp"));
  include_everything(user, prefix);
  user.build({"-DCMAKE_PREFIX_PATH=" + prefix.native(), "-DCMAKE_CXX_COMPILER=clang++-19",
              "-DSOURCES=smallest.cpp;headers.cpp", "-DLIBRARIES=braid::braid"});
  user.check_finds_crash({user.built / "mine"});
  CHECK(output_of(user.run({user.built / "mine", "--version"})).starts_with("mine (Braid) "));

  output_of(user.run({"cmake", "--install", user.built, "--prefix", user.home / "own"}));
  fs::remove_all(user.built);
  const std::string mine = user.home / "own/bin/mine";
  user.check_finds_crash({mine});

  // Once the prefix moves again, the fuzzer needs a hint. Braid's own programs do not.
  fs::rename(prefix, user.home / "third");
  const std::string bin = user.home / "third/bin";
  user.check_finds_crash({bin + "/braid", "fuzz"});
  user.check_finds_crash({"PATH=" + bin, mine});
  user.check_finds_crash({"BRAID_EMULATOR_DIR=" + bin, mine});
  const auto complaint = [&](const Words& fuzzer) {
    const Finished finished = user.fuzz(fuzzer);
    CHECK(finished.status == 2);
    CHECK(contains(finished.err, "set BRAID_EMULATOR_DIR to"));
    return finished.err;
  };
  CHECK(contains(complaint({mine}), "braid-qemu-x86_64 is neither in '" + user.home / "own/bin"));
  CHECK(contains(complaint({"BRAID_EMULATOR_DIR=/typo", "PATH=" + bin, mine}), "not in '/typo'"));

  fs::copy("/bin/true", user.home / "own/bin/braid-qemu-x86_64");
  CHECK(contains(complaint({mine}), "belongs to another version of Braid"));
  user.check_finds_crash({"PATH=" + bin, mine});
}

TEST_CASE("a libFuzzer harness links with a moved prefix, with CMake and without") {
  const User user;
  const fs::path prefix = user.install();
  const fs::path harness = user.project / "harness.cpp";
  fs::copy(checkout / "tests/executors/native/targets/locks.c", harness);
  output_of(user.run({"clang", "-O2", "-fsanitize=fuzzer-no-link", "-xc", harness, "-L",
                      prefix / "lib", "-lbraid_fuzzer", "-o", "plain"}));
  user.build({"-DCMAKE_PREFIX_PATH=" + prefix.native(), "-DSOURCES=harness.cpp",
              "-DFLAGS=-fno-builtin;-fsanitize-coverage=trace-pc,trace-cmp",
              "-DLIBRARIES=braid::harness_main"});
  for (const fs::path& fuzzer : {fs::path(user.home / "plain"), user.built / "mine"}) {
    fs::remove_all(user.home / "out");
    const Finished finished =
        user.run({fuzzer, "-i", user.home.write("zeros", std::string(64, '\0')), "-o", "out",
                  "--seed", "1", "--execs", "500000", "--until-crash"});
    CHECK_MESSAGE(finished.status == 77, finished.err);
    CHECK(files_in(user.home / "out/crashes").size() == 1);
  }
}

TEST_CASE("the installed solvers need only Z3 and Boost") {
  User user;
  const fs::path prefix = user.install();
  fs::remove_all(prefix / "bin");
  user.keep_only_modules({"z3"});
  user.build({"-DCMAKE_PREFIX_PATH=" + prefix.native(), "-DCOMPONENTS=solvers",
              "-DSOURCES=solve.cpp", "-DLIBRARIES=braid::solvers"});
  CHECK(output_of(user.run({user.built / "mine"})) == "14\n");
  CHECK(!contains(contents_of(user.built / "CMakeCache.txt"), "fmt_DIR"));

  const Finished rest = user.run({"cmake", user.built, "-DCOMPONENTS="});
  CHECK(contains(rest.err, "Braid needs libxxhash"));
}

// The names in a list such as "libc6 (>= 2.34), libfmt9:amd64", among other words.
std::set<std::string> packages_in(std::string list) {
  std::ranges::replace_if(list, [](char c) { return c == ',' || c == ':'; }, ' ');
  const Words words = words_of(list);
  return {words.begin(), words.end()};
}

// Each file of the system that the user's build read, or that Braid's programs load, must come with
// the compiler or with one of the dependencies.
void check_dependencies(const User& user, const fs::path& prefix, const std::string& depends) {
  std::string used = output_of(user.run({"ninja", "-C", user.built, "-t", "commands"}));
  used += output_of(user.run(
      {"g++", "-std=c++20", "-M", "-I", prefix / "include", user.project / "headers.cpp"}));
  used += output_of(user.run(Words{"readelf", "--dynamic"} + files_under(prefix / "bin")));
  std::set<std::string> files;
  for (const std::string& word : words_of(used)) {
    if (word.starts_with("/usr/include/") || word.starts_with("/usr/lib/")) files.insert(word);
    if (word.starts_with("[lib"))
      files.insert("*/x86_64-linux-gnu/" + word.substr(1, word.size() - 2));
  }

  std::set<std::string> available = packages_in(depends);
  REQUIRE(available.contains("libboost-dev"));  // It stands for the current version's package.
  available.merge(
      packages_in(output_of(user.run({"dpkg-query", "-W", "-f", "${Depends} ", "libboost-dev"}))));

  std::istringstream owners(
      output_of(user.run(Words{"dpkg", "-S"} + Words(files.begin(), files.end()))));
  std::set<std::string> needed;
  for (std::string line; std::getline(owners, line);) needed.insert(line.substr(0, line.find(':')));
  for (const char* package : {"libcapstone-dev", "libdw-dev", "libnats-dev", "libz3-dev"}) {
    CHECK_MESSAGE(needed.contains(package), package);
  }
  for (const std::string& package : needed) {
    const bool with_compiler = package.starts_with("libstdc++-") ||
                               package.starts_with("libgcc-") || package == "libc6-dev" ||
                               package == "linux-libc-dev";
    CHECK_MESSAGE((with_compiler || available.contains(package)), package);
  }
}

TEST_CASE("a fuzzer built against the Debian package finds a crash" * slow()) {
  const User user;
  output_of(run_command({"cpack", "-B", user.home / "packages"}, build_tree));
  const std::string package = files_in(user.home / "packages").at(0);
  output_of(user.run({"dpkg", "-x", package, user.home / "root"}));
  fs::remove_all(user.home / "packages/_CPack_Packages");
  const fs::path prefix = user.home / "root/usr";

  user.build({"-DCMAKE_PREFIX_PATH=" + prefix.native(), "-DSOURCES=smallest.cpp",
              "-DLIBRARIES=braid::braid"});
  user.check_finds_crash({user.built / "mine"});
  user.check_finds_crash({prefix / "bin/eclipser"});

  include_everything(user, prefix);
  check_dependencies(user, prefix, output_of(user.run({"dpkg", "-f", package, "Depends"})));
  CHECK(contents_of(prefix / "share/doc/braid/LICENSE").starts_with("MIT License"));
  CHECK(contains(contents_of(prefix / "share/doc/braid/copyright"), "License: GPL-2.0"));
  for (const std::string name : {"braid", "eclipser", "fuzzolic", "fuzzy-sat"}) {
    const auto script = [&](const char* shell) {
      return output_of(user.run({prefix / "bin" / name, "--completion", shell}));
    };
    CHECK(contents_of(prefix / "share/bash-completion/completions" / name) == script("bash"));
    CHECK(contents_of(prefix / "share/zsh/vendor-completions" / ("_" + name)) == script("zsh"));
    CHECK(contents_of(prefix / "share/fish/vendor_completions.d" / (name + ".fish")) ==
          script("fish"));
    CHECK(contains(contents_of(prefix / "share/man/man1" / (name + ".1")), ".SH SYNOPSIS"));
  }
  CHECK(contains(contents_of(prefix / "share/man/man1/braid-triage.1"), ".B \\-\\-known FILE\n"));
}

}  // namespace
}  // namespace braid::test
