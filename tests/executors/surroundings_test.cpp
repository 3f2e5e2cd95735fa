// The target's world is its own: what the user gives it reaches it, and not the emulator.
#include <doctest/doctest.h>

#include "support/targets.hpp"

namespace braid::test {
namespace {

struct Surroundings {
  [[nodiscard]] Finished run(const Words& flags, const Words& variables = {}) const {
    return run_command(Words{"env"} + variables +
                       Words{program("braid"), "run", "--show-output", "-i", input} + flags +
                       Words{"--", target("surroundings"), "@@"});
  }

  TempDir dir;
  std::string input = dir.write("seed.png", "x");
};

TEST_CASE_FIXTURE(Surroundings, "its name, directory and input file are as asked") {
  const std::string out = run({"--argv0", "alias", "--cwd", dir.path()}).out;
  CHECK(out.starts_with("name alias\ncwd " + dir.path().native() + "\nextension .png\n"));
  CHECK(contains(run({"--extension", "gif"}).out, "extension .gif\n"));
}

TEST_CASE_FIXTURE(Surroundings, "randomness, time, process id and addresses repeat") {
  const auto chance = [&](const Words& flags) {
    const std::string out = run(flags).out;
    const std::size_t start = out.rfind("chance");
    return out.substr(start, out.find('\n', start) - start);
  };
  const std::string first = chance({});
  CHECK(chance({"--repeat", "3"}) == first);
  CHECK(chance({"--repeat", "3", "--executor-mode", "fork"}) == first);
}

TEST_CASE_FIXTURE(Surroundings, "a library path for the target does not reach the emulator") {
  dir.write("libs/libglib-2.0.so.0", "broken");
  std::filesystem::copy(target("libplugin.so"), dir / "libs");
  const Finished result =
      run({"--env", "LD_LIBRARY_PATH=" + dir / "libs", "--preload", "libplugin.so"});
  CHECK(result.status == 0);
  CHECK(result.out.starts_with("loaded into surroundings\nname"));
}

TEST_CASE_FIXTURE(Surroundings, "vector instructions give what the real CPU gives") {
  const Finished native = run_command({target("vectors"), input});
  REQUIRE(native.status == 0);
  CHECK(run_command(
            {program("braid"), "run", "--show-output", "-i", input, "--", target("vectors"), "@@"})
            .out.starts_with(native.out));
}

TEST_CASE_FIXTURE(Surroundings, "a value may hold commas, equals signs and spaces") {
  CHECK(run({"--env", "ODD=a,b=c d"}).out.starts_with("crash SIGABRT"));
  CHECK(run({"--env", "ODD=a,b=c"}).out.starts_with("name"));
}

TEST_CASE_FIXTURE(Surroundings,
                  "QEMU's own variables in the environment do not steer the emulator") {
  CHECK(run({}, {"QEMU_CPU=nonsense", "QEMU_STRACE=1"}).err.empty());
}

TEST_CASE_FIXTURE(Surroundings, "preloads given in three ways are all loaded") {
  const auto copy = [&](const std::string& name) {
    std::filesystem::copy(target("libplugin.so"), dir / name);
    return dir / name;
  };
  const Finished result = run_command(
      {"env", "AFL_PRELOAD=" + copy("liba.so"), "QEMU_SET_ENV=LD_PRELOAD=" + copy("libb.so"),
       program("braid"), "fuzz", "--preload", copy("libc1.so"), "--cover", "none", "--execs", "1",
       "-o", dir / "out", "--", target("surroundings"), "@@"});
  for (const std::string name : {"liba.so", "libb.so", "libc1.so"})
    CHECK(contains(result.err, name));
}

}  // namespace
}  // namespace braid::test
