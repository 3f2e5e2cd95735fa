// Bugs, lines and rankings, of trials whose finds are known because a script plays the fuzzer.
#include <doctest/doctest.h>

#include "ablate/measuring/bug_pattern.hpp"
#include "ablate/measuring/coverage_reports.hpp"
#include "laboratory.hpp"

namespace braid::test {
namespace {

namespace fs = std::filesystem;

struct Flawed : Laboratory {
  // fuzz.sh OUT TRIAL FINDS: saves each of its finds, at 10 executions for each of the trial's
  // number. It also has a second input for the bug 'a', and one for 'b' beyond the budget.
  Flawed() {
    for (const char* name : {"flaws", "flaws_asan", "flaws_gcov", "flaws_llvm"}) {
      fs::create_symlink(target(name), dir / name);
    }
    dir.write("fuzz.sh", R"(
      mkdir $1/queue $1/crashes && cd $1
      printf x > queue/id:0,orig:x
      printf b > crashes/id:9,execs:101
      case $3 in *a*) printf a > crashes/id:0,execs:${2}0; printf aa > crashes/id:1,execs:99; esac
      case $3$2 in *b*1) printf b > crashes/id:2,execs:50; esac
      case $3 in *c*) printf c > queue/id:1,execs:${2}0; esac
      echo "{\"parts\": {\"part\": {\"up\": ${#3}, \"down\": ${#3}}}}" > stats.json)");
  }

  [[nodiscard]] static std::string flaws(const std::string& keys) {
    return "[[target]]\ncommand = './flaws'\n" + keys + "\n";
  }

  static constexpr const char* variants = R"(
    [[variant]]
    name = "{finds}"
    command = "sh fuzz.sh {out} {trial} {finds} {execs}"
    sweep.finds = ["a", "abc"])";
};

TEST_CASE_FIXTURE(Flawed, "distinct bugs are groups of crashes, and each has a survival curve") {
  run("trials = 4\nexecs = 100\n" + flaws("") + variants);
  CHECK(column(table("trials"), "crashes") == Words{"2", "3", "2", "2", "2", "2", "2", "2"});
  CHECK(column(table("trials"), "bugs") == Words{"1", "2", "1", "1", "1", "1", "1", "1"});
  const auto bugs = table("bugs");
  CHECK(contains(bugs[0].at("bug"), "SIGABRT"));
  CHECK(contains(bugs[0].at("bug"), "flaws.c:14"));
  CHECK(column(bugs, "found") == Words{"4", "4", "0", "1"});
  CHECK(column(bugs, "median") == Words{"25", "25", "", ""});
  CHECK(column(bugs, "restricted_mean") == Words{"25", "25", "100", "87.5"});
  CHECK(column(table("survival"), "survival") ==
        Words{"0.75", "0.5", "0.25", "0", "0.75", "0.5", "0.25", "0", "0.75"});

  // Edges, the first crash, the count of bugs, and the survival of each.
  const auto figures = files_in(dir / "out/figures/flaws");
  CHECK(figures.size() == 5);
  for (const fs::path& figure : figures) {
    CHECK(run_command({"xmllint", "--noout", figure}).status == 0);
    CHECK(contains(contents_of(figure), "stroke=\"#d9640a\""));
  }
}

TEST_CASE_FIXTURE(Flawed,
                  "a judge or a pattern sees bugs that do not crash, and a list limits them") {
  dir.write("listed", "22\n333\n4444\n");
  const Finished result =
      run("trials = 1\nexecs = 100\n" + flaws("name = 'judge'\nbugs.judge = 'flaws_asan'") +
          flaws(R"(bugs = { pattern = 'flaw (\d+)', listed = 'listed' })") + variants);
  CHECK_FALSE(contains(result.out + result.err, "reached"));
  CHECK(column(table("trials"), "bugs") == Words{"1", "3", "0", "2"});
  CHECK(column(table("trials"), "unlisted_bugs") == Words{"0", "0", "1", "1"});
  const Row last = table("survival").back();
  CHECK(Words{last.at("bug"), last.at("execs")} == Words{"333", "10"});
}

TEST_CASE_FIXTURE(Flawed, "gcov and llvm-cov count lines, on builds that stay contained") {
  const std::string victim = dir.write("victim", "");
  const auto with = [&](const std::string& build) {
    return "[[target]]\nname = '" + build + "'\ncommand = ['./flaws', '" + victim +
           "']\ncoverage = '" + build + "'\nsources = 'ablate/*.c'\nbugs.pattern = '(flaw)'\n";
  };
  const Finished result =
      run("trials = 1\nexecs = 100\n" + with("flaws_gcov") + with("flaws_llvm") + variants);
  CHECK(fs::exists(victim));
  // Of the lines, llvm-cov also counts the closing braces.
  const auto summary = table("summary");
  CHECK(column(summary, "lines_total") == Words{"17", "17", "22", "22"});
  CHECK(column(summary, "lines") == Words{"10", "12", "12", "15"});
  CHECK(column(summary, "branches_total") == Words{"8", "8", "8", "8"});
  CHECK(column(summary, "branches") == Words{"4", "5", "4", "5"});
  CHECK(contains(result.out, "12 (70.6%)"));
  CHECK(contains(contents_of(dir / "out/results.json"), "\"coverage_tool\": \"llvm-cov "));
}

TEST_CASE_FIXTURE(Flawed, "llvm-cov counts the lines of a library too") {
  run("trials = 1\nexecs = 100\n" + flaws("coverage = '" + target("thin_llvm") + "'") + variants);
  CHECK(column(table("summary"), "lines_total") == Words{"23", "23"});
}

TEST_CASE_FIXTURE(Flawed, "crashes that follow from one bad write are one bug, as in triage") {
  dir.write("seed", "-");
  dir.write("heap.sh", R"(
    mkdir $1/queue $1/crashes && cd $1
    printf -- - > queue/id:0,orig:x
    for call in f r; do printf "$call\20" > crashes/id:$call,execs:1; done
    printf -- '-\1' > crashes/id:2,check:heap,execs:2)");
  run("trials = 1\nexecs = 100\n[[target]]\nseeds = 'seed'\ncommand = ['" +
      target("plateau/aftermath") + "', 'heap']\n" +
      "[[variant]]\nname = 'script'\ncommand = 'sh heap.sh {out} {execs}'");
  CHECK(column(table("trials"), "crashes") == Words{"3"});
  CHECK(column(table("trials"), "bugs") == Words{"1"});
}

TEST_CASE_FIXTURE(Flawed, "a variant cannot give its inputs a meaning that the measure lacks") {
  for (const auto& [flags, keys] : {std::pair{"", "fuzzer = 'eclipser --src arg'"},
                                    {"flags = '--fuzz-args 4'", "sweep.optional-args = [true]"}}) {
    const Finished result =
        attempt("execs = 100\n" + flaws(flags) + "[[variant]]\nname = 'v'\n" + keys);
    CHECK(result.status == 2);
    CHECK_MESSAGE(contains(result.err, "in the target's 'flags' alone"), result.err);
  }
}

TEST_CASE_FIXTURE(Flawed, "the record has the emulator and other machines, but no values") {
  const std::string experiment =
      "trials = 1\nexecs = 100\n" + flaws("flags = '--env D=swordfish'") + R"(
    [[variant]]
    name = "script"
    command = "env -u X A=swordfish sh fuzz.sh {out} {trial} a {execs}"
    [[variant]]
    name = "shell"
    command = "sh -c 'cd .; F=swordfish sh fuzz.sh {out} {trial} a {execs}'"
    [[variant]]
    name = "braid"
    env.E = "swordfish"
    flags = "--env B=swordfish --env=C=swordfish")";
  CHECK_FALSE(contains(run(experiment).out, "another machine"));
  for (const char* file : {"out/results.json", "out/report.html"}) {
    CHECK_FALSE(contains(contents_of(dir / file), "swordfish"));
    for (const char* kept :
         {"A=...", "B=...", "--env=C=...", "D=...", "E=...", "F=...", "braid-qemu-x86_64"})
      CHECK(contains(contents_of(dir / file), kept));
  }
  const std::string file = "out/trials/flaws/script/1/result.json";
  std::string stored = contents_of(dir / file);
  dir.write(file, stored.replace(stored.find(R"("hardware":")"), 12, R"("hardware":"Z80 )"));
  CHECK(contains(run(experiment).out, "1 of 3 trials ran on another machine than this one: Z80"));
}

TEST_CASE_FIXTURE(Flawed, "trials with other inherited variables are not pooled") {
  const Words ablate = command("trials = 1\nexecs = 100\n" + flaws("") + variants);
  CHECK(run_command(Words{"env", "AFL_MODE=1"} + ablate).status == 0);
  CHECK(run_command(Words{"env", "AFL_MODE=1", "HOME=/", "OTHER=1"} + ablate).status == 0);
  for (const Words& changed : {Words{"env", "AFL_MODE=2"}, Words{}}) {
    CHECK(contains(run_command(changed + ablate).err, "ran, in the variable 'AFL_MODE'"));
  }
}

TEST_CASE_FIXTURE(Flawed, "a ranking says that it lacks the targets on which a variant failed") {
  const Finished result =
      attempt("trials = 1\nexecs = 100\n" + flaws("name = 'one'") + flaws("") + variants +
              "\n[[variant]]\nname = 'broken'\ncommand = 'false {out} {execs}'");
  CHECK(result.status == 1);
  CHECK(contains(result.out, "The ranking leaves out each target"));
}

TEST_CASE_FIXTURE(Flawed, "counters are tested and ranked, and no variable's value is recorded") {
  const std::string experiment =
      "trials = 1\ntime = 9\ncounters = 'part.up part.down'\nlower_is_better = 'part.down'\n"
      "scale.large = { trials = 2, execs = 100 }\n" +
      flaws("name = 'one'\nbugs.pattern = 'flaw (.*)'") + flaws("") + variants;
  const Finished result = run_command(Words{"env", "BRAID_WORD=swordfish"} + command(experiment) +
                                      Words{"--scale", "large"});
  REQUIRE_MESSAGE(result.status == 0, result.err);
  CHECK(table("trials").size() == 8);
  const auto of = [&](const char* name, const char* measure, const char* key) {
    std::vector<Row> rows = table(name);
    std::erase_if(rows, [&](const Row& row) { return row.at("measure") != measure; });
    return column(rows, key);
  };
  CHECK(of("comparisons", "part.up", "a12") == Words{"1.0", "1.0"});
  CHECK(of("comparisons", "part.down", "a12") == Words{"0.0", "0.0"});
  CHECK(of("ranking", "part.up", "mean_rank") == Words{"2", "1"});
  CHECK(of("ranking", "part.down", "mean_rank") == Words{"1", "2"});
  CHECK(of("ranking", "part.down", "score") == Words{"100", "33.333333"});
  CHECK(of("ranking", "bugs", "p") == Words{"0.5", "0.5"});

  CHECK(contains(contents_of(dir / "out/results.json"), "\"BRAID_WORD\""));
  CHECK(run_command({"grep", "-r", "swordfish", dir / "out"}).status == 1);
  const std::string page = contents_of(dir / "out/report.html");
  CHECK(contains(page, "<figcaption>Survival of bug 333<"));
  CHECK(contains(page, ">Ranking</h2>"));
}

TEST_CASE_FIXTURE(Flawed, "a stored trial without a count of bugs is not taken to have none") {
  const std::string experiment = "trials = 1\nexecs = 100\n" + flaws("") + variants;
  run(experiment);
  const std::string file = "out/trials/flaws/a/1/result.json";
  std::string stored = contents_of(dir / file);
  dir.write(file, stored.replace(stored.find("\"bugs\""), 6, "\"none\""));
  CHECK(contains(run(experiment).out, "1 of 2 trials were stored without their distinct bugs"));
  CHECK(column(table("trials"), "bugs") == Words{"", "2"});

  const std::string changed = "execs = 100\n" + flaws("bugs.pattern = '(1)'") + variants;
  CHECK(contains(attempt(changed).err, "ran, in the pattern for bugs"));
}

TEST_CASE_FIXTURE(Flawed, "a mistake in the measuring is reported before any trial") {
  for (const auto& [keys, phrase] : std::map<std::string, std::string>{
           {"coverage = 'flaws'", "wrote no coverage"},
           {"coverage = 'absent'", "does not exist"},
           {"sources = 'laws.c'\ncoverage = 'flaws_gcov'", "'laws.c' matches none"},
           {"sources = 'flaws.c'", "needs 'coverage'"},
           {"bugs.judge = 'absent'", "does not exist"},
           {"bugs.pattern = '('", "is not a regular expression"},
           {"bugs.pattern = 'flaw'", "needs a group"},
           {"bugs.listed = 'absent'", "needs 'bugs.pattern'"},
           {"bugs.listed = 'absent'\nbugs.pattern = '(1)'", "'absent'"},
           {"bugs.patern = '(1)'", "did you mean 'pattern'?"},
           {"[scale.paper]\ntime = 0", "'time' takes"}}) {
    const Finished result = attempt("execs = 100\n" + flaws(keys) + variants);
    CAPTURE(result.err);
    CHECK(result.status == 2);
    CHECK(contains(result.err, keys.starts_with('[') ? "study.toml:5: " : "study.toml:4: "));
    CHECK(contains(result.err, phrase));
    REQUIRE_FALSE(fs::exists(dir / "out"));
  }
  const std::string scaled = "execs = 1\n[scale.paper]\n[scale.quick]\n" + flaws("") + variants;
  CHECK(contains(run_command(command(scaled) + Words{"--scale", "huge"}).err,
                 "there is no scale 'huge'; the file has 'paper', 'quick'"));
}

TEST_CASE("a bug's name is found whole, wherever it lies in a long line") {
  const ablate::BugPattern pattern({R"((\d+) found|bug (?:.*)!)"});
  for (std::size_t start = 500; start < 1100; ++start) {
    REQUIRE(pattern.names_in(std::string(start, ' ') + "12345 found") ==
            std::set<std::string>{"12345"});
  }
  CHECK(pattern.names_in("1 found, 2 found\nbug " + std::string(1 << 20, ' ') + "!\n3 found") ==
        std::set<std::string>{"1", "2", "3"});
}

TEST_CASE("a line that is compiled twice counts once, and has run if either copy has") {
  const auto unit = [](const std::string& file, const std::string& count) {
    return R"({"current_working_directory": "/src", "files": [{"file": ")" + file +
           R"(", "lines": [{"line_number": 3, "branches": [], "count": )" + count + "}]}]}\n";
  };
  const auto files = ablate::read_gcov_report(unit("a.h", "7") + unit("lib/../a.h", "0"));
  REQUIRE(files.size() == 1);
  CHECK(files.at("/src/a.h").lines == std::map<std::uint64_t, bool>{{3, true}});
}

}  // namespace
}  // namespace braid::test
