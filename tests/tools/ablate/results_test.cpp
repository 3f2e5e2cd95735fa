// What is made of trials whose finds are known, because a script plays the fuzzer.
#include <doctest/doctest.h>

#include "laboratory.hpp"
#include "tools/report/browser.hpp"

namespace braid::test {
namespace {

struct Scripted : Laboratory {
  // fuzz.sh OUT TRIAL CRASHES FAILS: trials up to CRASHES crash, at 10 executions for each of their
  // number, and the trial FAILS does. Each finds a new edge at 50, and another beyond the budget.
  Scripted() {
    dir.write("fuzz.sh", R"(
      [ $2 = $4 -a ! -e mended ] && { printf '\033[1mno <b>luck</b>\033[0m\n'; exit 3; }
      mkdir $1/queue $1/crashes && cd $1
      printf x > queue/id:0,execs:7,orig:x
      printf '\013' > queue/id:1,execs:50
      printf x0 > queue/id:2,execs:101
      printf 'BUG!' > crashes/id:1,execs:101
      [ $2 -gt $3 ] || printf 'BUG!' > crashes/id:0,execs:${2}0)");
  }

  [[nodiscard]] static std::string variant(const std::string& name, int crashes, int fails = 0) {
    return "[[variant]]\nname = " + name + "\ncommand = 'sh fuzz.sh {out} {trial} " +
           std::to_string(crashes) + " " + std::to_string(fails) + " {execs}'\n";
  }
};

TEST_CASE_FIXTURE(Scripted, "trials without a crash rank last, and are given no time") {
  const Finished result =
      run(std::string("trials = 5\nexecs = 100\n") + maze + variant("'never'", 0) +
          variant("'seldom'", 2) + variant("'always'", 5));
  CHECK(column(table("summary"), "crashed") == Words{"0", "2", "5"});
  CHECK(column(table("summary"), "first_crash") == Words{"", "", "30"});
  CHECK(contains(result.out, "over 100 execs"));
  const auto comparisons = table("comparisons");
  CHECK(column(comparisons, "a12") == Words{"0.5", "0.5", "0.7", "1.0"});
  CHECK(comparisons[2].at("verdict") == "no difference shown");
  CHECK(comparisons[3].at("verdict") == "better");
  CHECK(std::stod(comparisons[3].at("p_holm")) == doctest::Approx(2 * 2.0 / 252));

  const Words curve = column(table("curves"), "edges");
  CHECK(curve[0] == curve[99]);
  CHECK(std::stoi(curve[100]) > std::stoi(curve[99]));
  CHECK(curve[200] == curve[100]);
}

TEST_CASE_FIXTURE(Scripted, "a failed trial is reported, left out and tried again") {
  const std::string start =
      std::string("trials = 2\nexecs = 100\ncompare = 'all'\n") + maze + variant("'a'", 0);
  const Finished result = attempt(start + variant("'b'", 0, 2) +
                                  "[[variant]]\nname = 'c'\ncommand = 'true {out} {execs}'");
  CHECK(result.status == 1);
  CHECK(contains(result.err,
                 "trial 2 of 'b' on 'maze' failed: 'sh' exited with 3: no <b>luck</b>\n"));
  CHECK(contains(result.err, "trial 1 of 'c' on 'maze' failed: it left no corpus"));
  const auto summary = table("summary");
  CHECK(column(summary, "failed") == Words{"0", "1", "2"});
  CHECK(column(summary, "edges") == Words{summary[0].at("edges"), summary[0].at("edges"), ""});
  CHECK(column(table("comparisons"), "verdict") == Words{"too few trials"});
  CHECK(contains(result.out, "fewer than 4 trials of each variant"));

  dir.write("mended", "");
  CHECK(contains(run(start + variant("'b'", 0, 2) + variant("'c'", 0)).err, "(3 already done)"));
  CHECK(column(table("comparisons"), "against") == Words{"a", "a", "b"});
}

TEST_CASE_FIXTURE(Scripted,
                  "hostile names stay text in the page, the CSV, the terminal and paths") {
  const std::string script = "</title><script>alert(1)</script><img src=x onerror=alert(2)>";
  const Finished result =
      attempt("title = '" + script + "'\ntrials = 2\nexecs = 100\n" + maze + "name = '../..'\n" +
              variant("'" + script + "'", 2) + variant(R"("=1+2,\"x\"\n\u001b[2J")", 1, 2) +
              variant("' @a'", 0));
  CHECK(result.status == 1);
  CHECK_FALSE(contains(result.out + result.err, "\x1b"));
  CHECK(column(table("summary"), "variant") == Words{script, R"('=1+2,"x"\x0a\x1b[2J)", "' @a"});
  for (const std::string& folder : column(table("trials"), "folder")) {
    CHECK_FALSE(contains(folder, ".."));
    CHECK(std::filesystem::exists(dir / ("out/" + folder + "/result.json")));
  }

  Browser browser;
  const std::string text = browser.open(dir / "out/report.html");
  CHECK(browser.texts("h1") == Words{script});
  CHECK(browser.texts("script, img, b").empty());
  CHECK(browser.texts("path.band").size() == 3);
  CHECK(browser.texts("figure").size() == 2);
  CHECK(contains(text, "no <b>luck</b>"));
  CHECK(contains(text, "too few trials to tell"));
}

}  // namespace
}  // namespace braid::test
