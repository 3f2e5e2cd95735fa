// The `eclipser` program on real targets, under the emulator. Budgets are executions, not time.
#include <algorithm>
#include <csignal>
#include <filesystem>
#include <set>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "support/targets.hpp"

namespace braid::test {
namespace {

namespace fs = std::filesystem;

struct Eclipser {
  Finished run(const Words& flags) const {
    return run_command(Words{program("eclipser"), "--seed", "1"} + flags, dir.path());
  }

  // From 64 zero bytes, and only if the saved input aborts the program natively.
  [[nodiscard]] bool solves(const Challenge& challenge, int execs, const Words& flags = {}) const {
    fs::remove_all(dir / "out");
    const Finished fuzzer = run(flags +
                                Words{"-i", dir.write("zeros", std::string(64, '\0')), "-o", "out",
                                      "--until-crash", "--execs", std::to_string(execs), "--"} +
                                challenge.command);
    REQUIRE_MESSAGE(fuzzer.status == 0, fuzzer.err);
    const auto crashes = files_in(dir / "out/crashes");
    if (crashes.empty()) return false;
    const char* script = challenge.command.size() > 1 ? R"(exec "$0" "$1")" : R"(exec "$0" <"$1")";
    const Words native = {"sh", "-c", std::string("ulimit -c 0; ") + script, challenge.command[0],
                          crashes[0]};
    return run_command(native, dir.path()).status == -SIGABRT;
  }

  [[nodiscard]] Words contents(const std::string& folder) const {
    Words all;
    for (const auto& file : files_in(dir / folder)) all.push_back(contents_of(file));
    return all;
  }

  TempDir dir;
};

TEST_CASE_FIXTURE(Eclipser, "the grey-box stage alone solves its kinds of condition") {
  for (const std::string name :
       {"magic32", "magic64", "linear", "monotonic", "nested_ranges", "str_strcmp", "str_memcmp",
        "line_then_string", "repeated_compare"}) {
    CHECK_MESSAGE(solves(challenge(name), 1000, {"--disable", "havoc,input-to-state"}), name);
  }
}

TEST_CASE_FIXTURE(Eclipser, "the grey-box stage alone gets through every way of reading an input") {
  for (const Challenge& each : challenges()) {
    if (each.group != "io") continue;
    CHECK_MESSAGE(solves(each, 200, {"--disable", "havoc,input-to-state"}), each.name);
  }
}

TEST_CASE_FIXTURE(Eclipser, "as published, it solves the paper's kinds of condition and no more") {
  const Words concolic = {"--as-published", "--disable", "havoc"};
  for (const std::string name : {"line_then_string", "magic32", "magic64", "nested_ranges"}) {
    CHECK_MESSAGE(solves(challenge(name), 5000, concolic), name);
  }
  CHECK_FALSE(solves(challenge("str_memcmp"), 5000, concolic));
  // Only havoc lengthens an input. The walk to byte 200 then has a tenth of the executions.
  CHECK(solves(challenge("longer_input"), 30'000, {"--as-published"}));
}

TEST_CASE_FIXTURE(Eclipser, "--as-published alternates its strategies, and a resume remembers it") {
  const auto execs_of = [&](const char* part) -> std::uint64_t {
    return nlohmann::json::parse(contents_of(dir / "out/stats.json"))["parts"][part]["execs"];
  };
  const Words target = {"--", "readelf", "-h", "@@"};
  const Words flags = {"-i", dir.write("zeros", std::string(64, '\0')), "-o", "out"};
  REQUIRE(run(flags + Words{"--as-published", "--execs", "2000"} + target).status == 0);
  CHECK(execs_of("havoc") == 0);  // The first round starts with 2,500 concolic runs.
  const Finished resumed = run({"-o", "out", "--execs", "5000"});
  REQUIRE_MESSAGE(resumed.status == 0, resumed.err);
  CHECK(contains(resumed.err, "as before: --as-published"));
  CHECK(execs_of("havoc") > 0);
  CHECK(execs_of("trim") + execs_of("input-to-state") == 0);
}

TEST_CASE_FIXTURE(Eclipser, "any one addition to the grey-box stage can be switched off") {
  for (const std::string part : {"scouts", "back-off", "ascii", "short-probes", "respawn", "lines",
                                 "strings", "word-pairs", "bisection", "growth"}) {
    const Words flags = {"--disable", "havoc,input-to-state,grey-" + part};
    CHECK_MESSAGE(solves(challenge("line_then_string"), 2000, flags), part);
  }
}

TEST_CASE_FIXTURE(Eclipser, "havoc alone does not solve magic numbers in a hundred times as long") {
  for (const std::string name : {"magic32", "magic64"}) {
    CHECK_FALSE_MESSAGE(
        solves(challenge(name), 100'000, {"--disable", "grey-concolic,input-to-state"}), name);
  }
}

TEST_CASE_FIXTURE(Eclipser, "together they solve what needs a longer input or a jump table") {
  CHECK(solves(challenge("longer_input"), 20'000));
  CHECK(solves(challenge("switch_table"), 20'000));
}

TEST_CASE_FIXTURE(Eclipser, "braid fuzz solves magic numbers and strings by input-to-state alone") {
  for (const std::string name : {"magic32", "magic64", "str_strcmp", "str_memcmp"}) {
    const Words fuzzer = {program("braid"),
                          "fuzz",
                          "-i",
                          dir.write("zeros", std::string(64, '\0')),
                          "-o",
                          name,
                          "--seed",
                          "1",
                          "--execs",
                          "1000",
                          "--until-crash",
                          "--disable",
                          "havoc,grey-concolic,tracer,solver",
                          "--"};
    REQUIRE(run_command(fuzzer + challenge(name).command, dir.path()).status == 0);
    CHECK_MESSAGE(contents(name + "/default/crashes").size() == 1, name);
  }
}

TEST_CASE_FIXTURE(Eclipser, "a campaign repeats exactly, and passes the ELF magic from zeros") {
  for (const char* out : {"one", "two"}) {
    REQUIRE(run({"-o", out, "--execs", "10000", "--", "readelf", "-a", "@@"}).status == 0);
  }
  const Words queue = contents("one/queue");
  CHECK(queue == contents("two/queue"));
  CHECK(std::ranges::any_of(queue, [](const auto& entry) { return entry.starts_with("\177ELF"); }));
}

TEST_CASE_FIXTURE(Eclipser, "the original's command line works, and imports from its peers") {
  fs::copy(target("longer_input"), dir / "length.bin");
  dir.write("seeds/empty", "\n");
  dir.write("sync/afl-main/queue/id:000000,orig:long", std::string(300, 'x'));
  const Finished fuzzer =
      run({"-t", "3600", "-v", "2", "-i", "seeds", "-s", "sync", "-o", "sync/eclipser-output", "-p",
           "length.bin", "--arg", "input", "-f", "input", "--until-crash", "--disable", "havoc"});
  REQUIRE_MESSAGE(fuzzer.status == 0, fuzzer.err);
  CHECK(contains(fuzzer.err, "--verbose is ignored"));
  CHECK(contains(files_in(dir / "sync/eclipser-output/queue").at(1).native(),
                 "sync:afl-main,src:000000"));
  CHECK(contents("sync/eclipser-output/crashes").size() == 1);
}

TEST_CASE_FIXTURE(Eclipser, "a real afl-fuzz and braid fuzz -S import what eclipser has found") {
  const Words target = Words{"--"} + challenge("magic32").command;
  const std::string zeros = dir.write("seeds/zeros", std::string(64, '\0'));
  REQUIRE(run(Words{"-i", zeros, "-s", "sync", "-o", "found", "--until-crash"} + target).status ==
          0);
  const auto imported_by = [&](const std::string& instance, const Words& command) {
    const Finished peer = run_command(command, dir.path());
    REQUIRE_MESSAGE(peer.status == 0, peer.out, peer.err);
    return std::ranges::any_of(
        files_in(dir / ("sync/" + instance + "/queue")),
        [](const auto& file) { return contains(file.native(), "sync:found"); });
  };

  // Debian's AFL++ has no QEMU mode, so it gets a build of its own.
  const std::string source = BRAID_SOURCE_DIR "/tests/targets/challenges/logic/magic32.c";
  REQUIRE(run_command({"afl-cc", source, "-o", dir / "instrumented"}).status == 0);
  CHECK(imported_by(
      "afl", {"env", "AFL_IMPORT_FIRST=1", "AFL_SKIP_CPUFREQ=1", "AFL_NO_AFFINITY=1", "AFL_NO_UI=1",
              "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1", "afl-fuzz", "-i", "seeds", "-o", "sync",
              "-M", "afl", "-s1", "-E100", "--", "./instrumented", "@@"}));
  fs::remove_all(dir / "sync/afl");
  CHECK(imported_by("ours", Words{program("braid"), "fuzz", "-i", zeros, "-o", "sync", "-S", "ours",
                                  "-s", "1", "-E", "100"} +
                                target));
}

TEST_CASE_FIXTURE(Eclipser, "the original's long flags work, and --arg is split into words") {
  const Finished fuzzer =
      run({"--program",      "readelf", "--arg",       "-h  -W file", "--filepath",     "file",
           "--outputdir",    "out",     "--timelimit", "-1",          "--exectimeout",  "0",
           "--nspawn",       "5",       "--nsolve",    "600",         "--architecture", "x64",
           "--noforkserver", "--execs", "10"});
  REQUIRE_MESSAGE(fuzzer.status == 0, fuzzer.err);
  std::string recorded = contents_of(dir / "out/target.json");
  std::erase_if(recorded, [](unsigned char c) { return isspace(c) != 0; });
  CHECK(contains(recorded, R"(readelf","-h","-W","file"])"));
}

TEST_CASE_FIXTURE(Eclipser, "bad usage names its cause") {
  const auto refuses = [&](const Words& flags, std::string_view cause) {
    const Finished fuzzer = run(Words{"-o", "out"} + flags);
    return fuzzer.status == 2 && contains(fuzzer.err, cause);
  };
  CHECK(refuses({"-p", "readelf", "--", "readelf"}, "either with -p or after --"));
  CHECK(refuses({"-p", "readelf", "--nspawn", "2"}, "--nspawn takes a whole number from 3"));
  CHECK(refuses({"-p", "readelf", "-t", "soon"}, "-t takes a whole number"));
  CHECK(refuses({"-p", "readelf", "-s", dir.write("file", "")}, "cannot join the sync directory"));
}

TEST_CASE("fuzzed arguments spell out a real program's long options") {
  const OrdinaryUser user;
  const Finished fuzzer = user.run(
      {"eclipser", "-o", "out", "--seed", "1", "--execs", "1000", "--fuzz-args", "24", "--", "wc"});
  REQUIRE_MESSAGE(fuzzer.status == 0, fuzzer.err);
  std::set<std::string> arguments;
  for (const auto& file : files_in(user.home() / "out/queue")) {
    arguments.emplace(contents_of(file).c_str());
  }
  for (const std::string option :
       {"--bytes", "--chars", "--lines", "--max-line-length", "--words"}) {
    CHECK_MESSAGE(arguments.contains(option), option);
  }
}

TEST_CASE_FIXTURE(Eclipser, "the first version's command lines choose what to fuzz") {
  fs::copy(challenge("magic32").command.front(), dir / "local");
  const auto longest_entry = [&](const Words& flags) {
    fs::remove_all(dir / "out");
    const Finished fuzzer = run_command(Words{program("eclipser"), "fuzz", "-p", "local", "-o",
                                              "out", "--execs", "300", "--seed", "1"} +
                                            flags,
                                        dir.path());
    REQUIRE_MESSAGE(fuzzer.status == 0, fuzzer.err);
    return std::ranges::max(contents("out/queue"), {}, &std::string::size).size();
  };
  CHECK(longest_entry(
            {"--src", "file", "--maxfilelen", "9", "--initarg", "in", "--fixfilepath", "in"}) == 9);
  CHECK(longest_entry({"--src", "arg", "--maxarglen", "8", "4", "2", "--randfuzzonly"}) == 14);
  CHECK(longest_entry({"--src", "auto", "--maxstdinlen", "3", "--greyconcoliconly"}) == 11);
  CHECK(run_command({program("fuzzolic"), "-o", "other", "--execs", "1", "local", "@@"}, dir.path())
            .status == 0);
}

}  // namespace
}  // namespace braid::test
