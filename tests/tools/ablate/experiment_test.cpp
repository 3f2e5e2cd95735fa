// What an experiment file means, and what is said of each mistake in one.
#include "ablate/experiment/experiment.hpp"

#include <doctest/doctest.h>

#include "laboratory.hpp"

namespace braid::test {
namespace {

namespace fs = std::filesystem;
using ablate::Experiment;

// Lines 1 to 4.
std::string start() { return std::string("execs = 100\n") + Laboratory::maze; }
// Lines 1 to 6.
std::string with_variant(const std::string& more) {
  return start() + "[[variant]]\nname = 'a'\n" + more;
}

struct Slip {
  std::string text;
  int line;
  std::string phrase;
};

Words spelled_out(const std::string& text) {
  Words lines;
  for (const ablate::Variant& variant : Experiment::parse(text).variants) {
    lines.push_back(variant.name.text + ": " +
                    ablate::join_words(texts_of(variant.members.front().words)));
  }
  return lines;
}

TEST_CASE("a sweep is a flag, unless a placeholder asks for it") {
  CHECK(spelled_out(with_variant("sweep.nspawn = [3, 10]\nsweep.disable = ['', 'trim']")) ==
        Words{"a nspawn=3 disable=none: braid fuzz --nspawn 3",
              "a nspawn=3 disable=trim: braid fuzz --nspawn 3 --disable trim",
              "a nspawn=10 disable=none: braid fuzz --nspawn 10",
              "a nspawn=10 disable=trim: braid fuzz --nspawn 10 --disable trim"});
  CHECK(spelled_out(with_variant("sweep.check-heap = [false, true]")) ==
        Words{"a check-heap=false: braid fuzz", "a check-heap=true: braid fuzz --check-heap"});
  CHECK(spelled_out(start() +
                    "[[variant]]\nname = 'no {x}'\ndisable = 'solver-{x}'\nsweep.x = ['z3']") ==
        Words{"no z3: braid fuzz --disable solver-z3"});
}

TEST_CASE("a fuzzer with several jobs asks for as many cores") {
  for (const std::string flags : {"-j 3", "-j3", "--jobs 3", "--jobs=3"}) {
    CHECK(Experiment::parse(with_variant("flags = '" + flags + "'")).variants.front().cores() == 3);
  }
}

TEST_CASE("words split as in a shell, and a placeholder's value is never read again") {
  const auto words = ablate::split_words({R"(a  "b c"d 'e\' f\ g "" "\"\n")"});
  CHECK(texts_of(words) == Words{"a", "b cd", "e\\", "f g", "", "\"\\n"});
  CHECK(texts_of(ablate::split_words({ablate::join_words(texts_of(words))})) == texts_of(words));
  CHECK(ablate::expand(ablate::split_words({"{x} <{x}> ${x} {{x}} {} '{ x }'"}),
                       {{"x", {"{y}", "2"}}}) ==
        Words{"{y}", "2", "<{y} 2>", "${x}", "{x}", "{}", "{ x }"});
}

TEST_CASE("a file from Windows reads like any other, and a time may have a unit") {
  const Experiment experiment = Experiment::parse(
      "\xef\xbb\xbftime = '5m'\r\n\r\n[[target]]\r\ncommand = "
      "'''\r\n/bin/x\r\n@@\r\n'''\r\n[[variant]]\r\nname = 'a'\r\n");
  CHECK(experiment.budget.amount == 300);
  CHECK(experiment.subjects.front().name.text == "x");
  CHECK(texts_of(experiment.subjects.front().command) == Words{"/bin/x", "@@"});
}

TEST_CASE_FIXTURE(Laboratory,
                  "each mistake is reported with its line, before anything is written") {
  std::string dotted;
  for (int depth = 0; depth < 100'000; ++depth) dotted += "a.";
  const std::string ten = "[0, 1, 2, 3, 4, 5, 6, 7, 8, 9]\n";
  const std::string thousand = "sweep.a = " + ten + "sweep.b = " + ten + "sweep.c = " + ten;
  const std::string variant = "\n[[variant]]\nname = 'a'\n";
  fs::create_directory(dir / "empty");
  dir.write("crashing", "BUG!");
  for (const auto& [text, line, phrase] : std::vector<Slip>{
           {"", 1, "there is no budget"},
           {"execs = 1\ntrials = ", 2, "this is not TOML"},
           {std::string("e\0x\0", 4), 1, "UTF-8"},
           {dotted + "a = 1", 1, "dots"},
           {"x = " + std::string(50'000, '['), 1, "this is not TOML"},
           {"execs = 1\ntrails = 3", 2, "did you mean 'trials'?"},
           {"execs = 1\ntrials = '3'", 2,
            "'trials' takes a whole number from 1 to 1,000, not the text '3'"},
           {"execs = -1", 1, "not -1"},
           {"execs = 1e6", 1, "not the decimal 1000000"},
           {"time = '5 fortnights'", 1, "whole seconds"},
           {"time = 1\nexecs = 1", 2, "two budgets"},
           {"execs = 1\n[target]\ncommand = 'x'", 2, "[[target]]"},
           {start(), 1, "there is no [[variant]]"},
           {start() + maze + variant, 6, "already a target called 'maze', from line 3"},
           {start() + "flags = '--nspawn 3'" + variant, 5, "'--nspawn'"},
           {start() + "measure = '--timeout x'" + variant, 5, "--timeout"},
           {"execs = 1\n[[target]]\ncommand = 'absent @@'" + variant, 3, "'absent' is not on PATH"},
           {"execs = 1\n[[target]]\ncommand = 'true'" + variant, 3, "input"},
           {"execs = 1\n[[target]]\ncommand = './maze @@'\nseeds = 'absent'" + variant, 4,
            "are not there"},
           {"execs = 1\n[[target]]\ncommand = './maze @@'\nseeds = 'empty'" + variant, 4,
            "no seeds"},
           {"execs = 1\n[[target]]\ncommand = './maze @@'\nseeds = 'crashing'" + variant, 4,
            "crashes"},
           {"execs = 1\n[[target]]\ncommand = './maze @@'\nseeds = '.'" + variant, 4,
            "among these seeds"},
           {"baseline = 'b'\n" + with_variant(""), 1, "no variant is called 'b'"},
           {"counters = 'havoc.find'\n" + with_variant(""), 1, "did you mean 'havoc.finds'?"},
           {with_variant("flag = '-Q'"), 7, "did you mean 'flags'?"},
           {with_variant("trials = 3"), 7, "is for the whole experiment"},
           {with_variant(variant), 9, "already a variant called 'a', from line 6"},
           {with_variant("flags = \"'\""), 7, "never closed"},
           {with_variant("flags = '--seed=3'"), 7, "leave out --seed"},
           {with_variant("flags = '--frobnicate'"), 7, "there is no option '--frobnicate'"},
           {with_variant("flags = '--dict absent'"), 7, "'absent'"},
           {with_variant("flags = '-Q'\ndisable = [\n'trim',\n'havok']"), 10, "'havok'"},
           {with_variant("fuzzer = 'absent'"), 7, "no executable program 'absent'"},
           {with_variant("fuzzer = 'true'"), 7, "is not built with Braid"},
           {with_variant("fuzzer = 'eclipser'\nsweep.nspawn = [3, 1]"), 8, "--nspawn"},
           {with_variant(thousand), 9, "over 256 variants"},
           {with_variant("sweep.nspawn = []"), 7, "not an empty list"},
           {with_variant("command = 'true {execs} {out}'\nflags = '-x'"), 8, "keep one of them"},
           {with_variant("command = 'true {out}'"), 7, "put {execs} in it"},
           {with_variant("command = 'true {execs}'"), 7, "{out}"},
           {with_variant("command = 'true {execs} {out} {seds}'"), 7, "did you mean 'seeds'?"},
           {with_variant("command = 'true {execs} {out}'\nsweep.x = [1]"), 8,
            "nothing uses this sweep"}}) {
    const Finished result = attempt(text);
    INFO(text.substr(0, 300), "\n", result.err);
    CHECK(result.status == 2);
    CHECK(contains(result.err, "study.toml:" + std::to_string(line) + ": "));
    CHECK(contains(result.err, phrase));
    REQUIRE_FALSE(fs::exists(dir / "out"));
  }
}

TEST_CASE_FIXTURE(Laboratory, "the example in --help is sound, and is the one in the manual") {
  const std::string help = run_command({program("braid"), "ablate", "--help"}).out;
  std::string example;
  for (std::size_t at = help.find("  trials = "); at < help.find("\nThe results are");) {
    const std::size_t end = help.find('\n', at) + 1;
    example += help.substr(at, end - at).erase(0, end - at > 2 ? 2 : 0);
    at = end;
  }
  CHECK(contains(contents_of(BRAID_SOURCE_DIR "/docs/guides/experiments.md"), example));
  const Finished result = run_command(command(example) + Words{"--check"});
  CHECK_MESSAGE(contains(result.out, "10 trials of 7 variants on 1 target"), result.err);
}

TEST_CASE("the papers' studies are experiment files, with seeds that are there") {
  int studies = 0;
  for (const fs::path& file : files_in(BRAID_SOURCE_DIR "/bench/studies")) {
    for (const ablate::Subject& subject : Experiment::parse(contents_of(file)).subjects) {
      CHECK(fs::exists(file.parent_path() / subject.seeds.text));
    }
    ++studies;
  }
  CHECK(studies >= 6);
}

}  // namespace
}  // namespace braid::test
