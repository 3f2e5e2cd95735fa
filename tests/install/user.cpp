#include "install/user.hpp"

#include <csignal>

#include <doctest/doctest.h>

namespace braid::test {

namespace fs = std::filesystem;

const fs::path qemu_cache = BRAID_CACHE;

std::string output_of(const Finished& finished) {
  INFO(finished.out, finished.err);
  REQUIRE(finished.status == 0);
  return finished.out;
}

User::User() {
  for (const char* files :
       {"tests/install/user", "fuzzers/examples/smallest.cpp", "fuzzers/demo/parser.c"}) {
    fs::copy(checkout / files, project);
  }
  REQUIRE(run({"cat", checkout / "LICENSE"}).status != 0);
}

fs::path User::install() const {
  output_of(run_command({"cmake", "--install", build_tree, "--prefix", home / "first"}));
  fs::rename(home / "first", home / "moved prefix");
  return home / "moved prefix";
}

Finished User::run(const Words& words) const {
  return run_without(hidden, shown,
                     Words{"env", "-u", "BRAID_EMULATOR_DIR", "-u", "CMAKE_BUILD_TYPE", "-C",
                           home.path(), "TMPDIR=" + home.path().native()} +
                         variables + words);
}

void User::configure(const Words& options) const {
  output_of(run(Words{"cmake", "-G", "Ninja", "-S", project, "-B", built} + options));
  CHECK(run({"diff", built / "settings_before", built / "settings_after"}).out == "");
}

void User::build(const Words& options) const {
  configure(options);
  output_of(run({"cmake", "--build", built}));
}

Finished User::fuzz(const Words& fuzzer) const {
  fs::remove_all(home / "out");
  if (!fs::exists(home / "parser")) {
    output_of(run_command({"cc", "-O2", "-s", project / "parser.c", "-o", home / "parser"}));
  }
  // Whatever version of Braid this machine has installed is not on PATH.
  return run(Words{"env", "PATH=/nowhere"} + fuzzer +
             Words{"-i", home.write("seed", "BRDn1c"), "-o", "out", "--seed", "1", "--until-crash",
                   "--execs", "1000000", "--timeout", "30000", "--", "./parser", "@@"});
}

void User::check_finds_crash(const Words& fuzzer) const {
  INFO(fuzzer.front(), " ... ", fuzzer.back());
  output_of(fuzz(fuzzer));
  const fs::path out = home / (fs::exists(home / "out/default") ? "out/default" : "out");
  const auto crashes = files_in(out / "crashes");
  REQUIRE(crashes.size() == 1);
  CHECK(run({"prlimit", "--core=0", "./parser", crashes[0]}).status == -SIGSEGV);
}

void User::keep_only_modules(const Words& modules) {
  const fs::path folder = home / "modules";
  fs::create_directories(folder);
  for (const std::string& module : modules) {
    std::string file = output_of(run({"pkg-config", "--path", module}));
    file.pop_back();
    fs::copy(file, folder);
  }
  variables.push_back("PKG_CONFIG_LIBDIR=" + folder.native());
}

Words User::with_qemu_cache() {
  return {"-DBRAID_CACHE=" BRAID_CACHE, "-DBRAID_QEMU_SOURCE=" BRAID_QEMU_SOURCE};
}

}  // namespace braid::test
