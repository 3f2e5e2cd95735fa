// Each mistake gets one line that names the cause and the fix, and exit 2.
#include <algorithm>
#include <csignal>

#include <doctest/doctest.h>

#include "support/targets.hpp"

namespace braid::test {
namespace {

namespace fs = std::filesystem;

void expect_refusal(const Finished& result, const Words& phrases) {
  CAPTURE(result.err);
  CHECK(result.status == 2);
  const std::size_t line = result.err.find("braid fuzz: ");
  REQUIRE(line != std::string::npos);
  const std::string message = result.err.substr(line);
  CHECK(std::ranges::count(message, '\n') == 1);
  for (const std::string& phrase : phrases) CHECK_MESSAGE(contains(message, phrase), phrase);
}

struct Attempt {
  [[nodiscard]] Words command(const Words& words) const {
    return Words{program("braid"), "fuzz", "-o", dir / "out"} + words;
  }

  [[nodiscard]] Finished fuzz(const Words& words) const {
    return run_command(command(Words{"--execs", "500"} + words), dir.path());
  }

  [[nodiscard]] std::string executable(std::string_view contents) const {
    std::string path = dir.write("program", contents);
    fs::permissions(path, fs::perms::owner_all);
    return path;
  }

  TempDir dir;
  std::string elf = contents_of(target("endings"));
};

TEST_CASE_FIXTURE(Attempt, "a target that is not there, or cannot be run") {
  expect_refusal(fuzz({"--", "no-such-program"}), {"'no-such-program' is not on PATH"});
  expect_refusal(fuzz({"--", "./gone\x1b[2J"}), {"'./gone\\x1b[2J' does not exist"});
  expect_refusal(fuzz({"--", dir.path()}), {"is not a file"});
  expect_refusal(fuzz({"--", dir.write("plain", elf)}), {"is not executable", "chmod +x"});
  expect_refusal(fuzz({}), {"name the program"});
}

TEST_CASE_FIXTURE(Attempt, "a target that is no program for a known CPU") {
  expect_refusal(fuzz({"--", executable("MZ")}), {"is not an ELF file"});
  for (const std::size_t size : {10U, 100U, 5000U}) {
    expect_refusal(fuzz({"--", executable(elf.substr(0, size))}), {"truncated"});
  }
  expect_refusal(fuzz({"--", executable(std::string(elf).replace(18, 1, "\xf3"))}),
                 {"RISC-V", "x86-64"});
  expect_refusal(fuzz({"--", target("libplugin.so")}), {"is a library"});
}

TEST_CASE_FIXTURE(Attempt, "a kind of MIPS that has no emulator is named") {
  const std::string o32 = contents_of("/usr/mips-linux-gnu/lib/libc.so.6");
  constexpr std::size_t flags = 36;
  const std::tuple<std::size_t, char, std::string> changes[] = {{4, 2, "MIPS64"},
                                                                {flags + 3, 0x27, "n32"},
                                                                {flags, '\x90', "Release 6"},
                                                                {flags, 0x72, "microMIPS"},
                                                                {flags + 2, 0x14, "754-2008"}};
  for (const auto& [position, byte, kind] : changes) {
    std::string other = o32;
    other[position] = byte;
    expect_refusal(fuzz({"--", executable(other)}), {kind, "o32"});
  }
}

TEST_CASE_FIXTURE(Attempt, "a missing library or loader") {
  const auto renamed = [&](std::string_view from, std::string_view to) {
    return executable(std::string(elf).replace(elf.find(from), from.size(), to));
  };
  expect_refusal(fuzz({"--", renamed("libc.so.6", "libq.so.6"), "@@"}),
                 {"library that is missing", "LD_LIBRARY_PATH", "libq.so.6"});
  expect_refusal(fuzz({"--", renamed("/lib64/ld", "/lib65/ld"), "@@"}), {"/lib65/ld", "--sysroot"});
  expect_refusal(fuzz({"--preload", "./libgone.so", "--", "readelf", "@@"}), {"libgone.so"});
}

TEST_CASE_FIXTURE(Attempt, "a target that never reads its input") {
  expect_refusal(fuzz({"--", "readelf", "-a"}),
                 {"never read its input", "put @@", "Usage: readelf"});
  expect_refusal(fuzz({"--", "readelf", "--bogus", "@@"}), {"never read", "unrecognized option"});
  expect_refusal(fuzz({"--timeout", "100", "--", "sh", "-c", "mkfifo fifo; while :; do :; done"}),
                 {"timed out and never read", "first mknodat", "raise --timeout"});
  // Start-up goes on until its last process has ended.
  expect_refusal(fuzz({"--timeout", "10000", "--", "sh", "-c", "true & echo oops >&2"}),
                 {"never read", "oops"});
}

TEST_CASE_FIXTURE(Attempt, "seeds of which none is usable") {
  const Words endings = {"--timeout", "200", "--", target("endings"), "@@"};
  dir.write("empty/a", "");
  fs::create_directory(dir / "none");
  dir.write("large/a", "more than nine bytes");
  expect_refusal(fuzz(Words{"-i", "large", "--max-len", "9"} + endings), {"raise --max-len"});
  expect_refusal(fuzz(Words{"-i", "empty"} + endings), {"is empty"});
  expect_refusal(fuzz(Words{"-i", "none"} + endings), {"no seeds in 'none'"});
  expect_refusal(fuzz(Words{"-i", "missing"} + endings), {"'missing'", "No such file"});
  expect_refusal(fuzz(Words{"-i", "-"} + endings), {"holds none"});
}

TEST_CASE_FIXTURE(Attempt, "a target on which every input is a finding") {
  const auto attempt = [&](const std::string& deed) {
    return fuzz({"-i", dir.write("seed", "a"), "--timeout", "200", "--", "/bin/sh", "-c",
                 "read line < @@; echo last words >&2; " + deed});
  };
  SUBCASE("a crash") {
    expect_refusal(attempt("kill -SEGV $$"), {"crashes the target (SIGSEGV)", "last words"});
    CHECK(contents_of(files_in(dir / "out/default/crashes").at(0)) == "a");
  }
  SUBCASE("a hang") {
    expect_refusal(attempt("while :; do :; done"), {"times out (--timeout 200)"});
    CHECK(contents_of(files_in(dir / "out/default/hangs").at(0)) == "a");
  }
}

TEST_CASE_FIXTURE(Attempt, "a missing dictionary, or a malformed flag") {
  expect_refusal(fuzz({"--dict", "words.dict", "--", "readelf", "@@"}), {"words.dict"});
  expect_refusal(fuzz({"--timeout", "soon", "--", "readelf", "@@"}), {"--timeout", "'soon'"});
  expect_refusal(fuzz({"--disable", "havok", "--", "readelf", "@@"}), {"'havok'", "--list-parts"});
  expect_refusal(fuzz({"--frobnicate", "--", "readelf", "@@"}), {"'--frobnicate'", "--help"});
}

TEST_CASE("an output directory that cannot be written") {
  const OrdinaryUser user;
  const std::string locked = user.home() / "locked";
  fs::create_directory(locked);
  fs::permissions(locked, fs::perms::owner_write, fs::perm_options::remove);
  for (const std::string& output : {locked, user.home().write("file", "")}) {
    expect_refusal(user.run({"braid", "fuzz", "-o", output, "--", "readelf", "-a", "@@"}),
                   {"cannot write to the output directory", "-o"});
  }
}

TEST_CASE_FIXTURE(Attempt, "an output directory that a live fuzzer holds") {
  const Words readelf = {"--", "readelf", "-a", "@@"};
  Command first(command(readelf));
  REQUIRE(eventually([&] { return fs::exists(dir / "out/default/stats.json"); }));
  expect_refusal(fuzz(readelf), {"in use by another running fuzzer"});
  kill(first.pid(), SIGINT);
  CHECK(first.wait().status == 0);
  CHECK(fuzz(readelf).status == 0);
}

TEST_CASE_FIXTURE(Attempt, "an emulator that is stopped while it starts") {
  const std::string marker = dir / "marker";
  Command fuzzer(command({"--", "sh", "-c", "while :; do :; done", marker}));
  REQUIRE(eventually([&] {
    return std::ranges::any_of(processes_with(marker), [](pid_t process) {
      return getsid(process) == process && kill(process, SIGSTOP) == 0;
    });
  }));
  expect_refusal(fuzzer.wait(), {"stopped by SIGSTOP"});
  CHECK(processes_with(marker).empty());
}

TEST_CASE_FIXTURE(Attempt,
                  "a campaign in which every input takes one path warns, in the target's words") {
  const Finished result = fuzz({"--", "sh", "-c", "test -e \"$0\"; echo wrong mode >&2", "@@"});
  CHECK(result.status == 0);
  CHECK(contains(result.err, "taken the same path"));
  CHECK(contains(result.err, "the target said: 'wrong mode'"));
}

}  // namespace
}  // namespace braid::test
