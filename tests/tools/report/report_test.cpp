#include <algorithm>
#include <csignal>
#include <map>

#include <doctest/doctest.h>

#include <braid/base/text.hpp>

#include "report/sections/wording.hpp"
#include "support/marks.hpp"
#include "tools/report/campaign.hpp"

namespace braid::test {
namespace {

namespace fs = std::filesystem;

Words hashed() { return {report_target("hashed_inlined_O2"), "@@"}; }

std::map<fs::path, std::string> snapshot_of(const fs::path& folder) {
  std::map<fs::path, std::string> files;
  for (const auto& each : fs::recursive_directory_iterator(folder)) {
    files[each] = each.is_regular_file() ? contents_of(each) : "";
  }
  return files;
}

std::string statistic(const Campaign& campaign, const std::string& key) {
  const std::string stats = contents_of(campaign.folder() / "out/default/fuzzer_stats");
  return with_commas(std::stoull(stats.substr(stats.find(':', stats.find(key)) + 1)));
}

TEST_CASE("the report of a resumed campaign agrees with it, and leaves it as it was") {
  const Campaign campaign;
  campaign.fuzz(hashed(), 300);
  campaign.fuzz(hashed(), 900);
  const auto before = snapshot_of(campaign.folder() / "out");
  const std::string text = campaign.report();
  CHECK(snapshot_of(campaign.folder() / "out") == before);

  CHECK(browser().texts("h2") ==
        Words{"Progress", "Stuck branches", "Crashes", "Parts", "Coverage"});
  CHECK(contains(text, statistic(campaign, "execs_done") + " executions"));
  CHECK(contains(text, statistic(campaign, "edges_found") + " edges"));
  CHECK(browser().texts(".curve").size() == 2);
  CHECK(std::ranges::count(browser().texts("#section-4 td:first-child"), "calibrate") == 1);
  CHECK(browser().texts("#section-5 td").at(0) == "hashed_inlined_O2");
}

TEST_CASE("crashes are grouped, and the branches that they take are not stuck") {
  const Campaign campaign({"fine"});
  campaign.fuzz({report_target("fragile"), "@@"});
  CHECK(contains(campaign.report(), "0x5ca1ab1e"));
  campaign.folder().write("out/default/crashes/id:000000", "\x1e\xab\xa1\x5c");
  campaign.folder().write("out/default/crashes/id:000001", "\x1e\xab\xa1\x5c again");
  campaign.folder().write("out/default/hangs/id:000000", "loop");
  const std::string text = campaign.report();
  CHECK(!contains(text, "0x5ca1ab1e"));
  CHECK(browser().texts(".bytes").empty());
  for (const char* part : {"1 crash group", "SIGSEGV", "in main at", "2 inputs", "hangs/id:000000",
                           "fragile.c:10", "braid triage waits for hangs"}) {
    CHECK_MESSAGE(contains(text, part), part);
  }
}

TEST_CASE("hostile names and bytes stay text, in the page and the terminal") {
  const std::string hostile = "<img src=x onerror=alert(1)>\"'&\x1b[2J\xff";
  const std::string shown = printable(hostile);
  const Campaign campaign({"a seed: <script>alert(1)</script> of forty bytes"});
  const std::string program = campaign.folder() / hostile.substr(0, hostile.size() - 1);
  REQUIRE(run_command({"objcopy", "--redefine-sym", "unlock=" + hostile,
                       report_target("hashed_symbols"), program})
              .status == 0);
  campaign.fuzz({program, "@@", "</code><script>"});
  const fs::path queue = campaign.folder() / "out/default/queue";
  fs::rename(files_in(queue).at(0), queue / ("id:000000,op:" + hostile));
  fs::rename(queue.parent_path(), campaign.folder() / ("out/" + hostile));

  const std::string text = campaign.report();
  CHECK(browser().texts("script, img").empty());
  CHECK(contains(text, "calling " + shown));
  CHECK(contains(text, shown + "/queue/id:000000,op:" + shown));
  CHECK(browser().texts("mark").at(1) == "<script>");
  fs::remove(program);
  const Finished gone = campaign.braid({"report", "out", "-o", hostile});
  CHECK(gone.status == 0);
  CHECK(!contains(gone.err, "\x1b"));
}

TEST_CASE("without the program, the report says what it leaves out") {
  const Campaign campaign;
  fs::copy_file(hashed()[0], campaign.folder() / "program");
  campaign.fuzz({"./program", "@@"}, 300);
  fs::copy_file(report_target("hashed_helper_O2"), campaign.folder() / "program",
                fs::copy_options::overwrite_existing);
  CHECK(contains(campaign.report(), "The program has changed"));

  fs::remove(campaign.folder() / "program");
  const std::string text = campaign.report();
  CHECK(contains(text, "need the program, and are left out"));
  CHECK(contains(text, "program' does not exist"));
  CHECK(browser().texts("h2") == Words{"Progress", "Crashes", "Parts"});
  CHECK(browser().texts(".curve").size() == 2);
  CHECK(campaign.braid({"cov", "out", "--format", "drcov", "-o", "x"}).status == 2);
}

TEST_CASE("instances that are still running are read, and go on" * two_cores()) {
  const Campaign campaign;
  Command fuzzer(campaign.command({"braid", "fuzz", "-j", "2", "--disable", "solver"}, hashed()),
                 campaign.folder().path());
  REQUIRE(eventually([&] {
    std::error_code absent;
    return std::ranges::count_if(
               fs::directory_iterator(campaign.folder() / "out", absent),
               [](const fs::path& each) { return exists(each / "fuzzer_stats"); }) == 2;
  }));
  CHECK(contains(campaign.report(), "2 instances · still running"));
  CHECK(browser().texts(".bytes").at(0) == "bytes 8–23");
  CHECK(browser().texts(".legend li").size() == 2);
  kill(fuzzer.pid(), SIGINT);
  CHECK(fuzzer.wait().status == 0);
}

TEST_CASE("a fixed input path is left to the fuzzer that is using it") {
  const Campaign campaign;
  Command fuzzer(campaign.command({"eclipser", "--file", "fixed"}, {hashed()[0], "fixed"}),
                 campaign.folder().path());
  REQUIRE(eventually([&] { return fs::exists(campaign.folder() / "out/fuzzer_stats"); }));
  CHECK(contains(campaign.report(), "a fuzzer is still using 'fixed'"));
  kill(fuzzer.pid(), SIGINT);
  CHECK(fuzzer.wait().status == 0);
  CHECK(!contains(campaign.report(), "left out"));
}

TEST_CASE("afl-fuzz counts as an instance and as a stage") {
  const Campaign campaign;
  const Words target = {report_target("hashed_afl"), "@@"};
  const Words afl = {"env",
                     "AFL_NO_UI=1",
                     "AFL_NO_AFFINITY=1",
                     "AFL_SKIP_CPUFREQ=1",
                     "AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES=1",
                     "afl-fuzz",
                     "-t",
                     "5000",
                     "-i",
                     "seeds",
                     "-o",
                     "out",
                     "-S",
                     "peer",
                     "-s",
                     "1",
                     "-E",
                     "300",
                     "--"};
  REQUIRE(run_command(afl + target, campaign.folder().path()).status == 0);
  campaign.run({"braid", "fuzz", "--execs", "300"}, target);
  campaign.report();
  CHECK(browser().texts(".legend li") == Words{"default", "peer"});
  CHECK(std::ranges::count_if(browser().texts("#section-4 td"), [](const std::string& cell) {
          return cell.starts_with("afl-fuzz ");
        }) == 1);
}

TEST_CASE("damaged statistics still give a page") {
  const Campaign campaign;
  campaign.fuzz(hashed());
  for (const std::string& junk :
       {std::string(), std::string(100'000, '['),
        std::string("# relative_time, execs_per_sec\r\nnan, inf\n9, 1e999\n-3, x\nrun_time : -1\n"),
        std::string(
            R"({"seconds": 1e308, "execs": -1, "parts": {"a": 1, "b": {"seconds": []}}})")}) {
    for (const std::string file : {"stats.json", "fuzzer_stats", "plot_data", "state"}) {
      campaign.folder().write("out/default/" + file, junk);
    }
    CHECK(contains(campaign.report(), "bytes 8–23"));
  }
}

TEST_CASE("bad usage is refused before anything is written") {
  const Campaign campaign;
  campaign.fuzz(hashed());
  const auto before = snapshot_of(campaign.folder().path());
  const std::map<Words, std::string> mistakes = {
      {{"report", "out"}, "--output is required"},
      {{"report", "-o", "a.html"}, "OUT is required"},
      {{"report", "seeds", "-o", "a.html"}, "holds no campaign"},
      {{"report", "out", "-o", "seeds"}, "it is a folder"},
      {{"report", "out", "-o", "absent/a.html"}, "No such file"},
      {{"report", "out", "-o", "out/default/stats.json"}, "part of the campaign"},
      {{"report", "out", "-o", "out/default/queue/a.html"}, "part of the campaign"},
      {{"cov", "out", "-o", "a"}, "--format is required"},
      {{"cov", "out", "--format", "gcov", "-o", "a"}, "takes drcov or lcov, not 'gcov'"}};
  for (const auto& [words, message] : mistakes) {
    const Finished finished = campaign.braid(words);
    CHECK(finished.status == 2);
    CHECK_MESSAGE(contains(finished.err, message), finished.err);
  }
  CHECK(snapshot_of(campaign.folder().path()) == before);
}

TEST_CASE("the shell completes the folder, and the options after it") {
  const Words complete = {program("braid"), "--complete", "cov"};
  CHECK(run_command(complete + Words{""}).out == "directories\n");
  CHECK(contains(run_command(complete + Words{"out", "--format", ""}).out, "lcov"));
}

TEST_CASE("stretches and shares are written as people would") {
  CHECK(report::stretches_text({4, 8, 9, 10, 40}, 3) == "4, 8–10 and 40");
  CHECK(report::stretches_text({4, 8, 9, 10, 40}, 1) == "4 and 4 more");
  CHECK(report::percentage(1, 1e6) == "0.1%");
  CHECK(report::percentage(999'999, 1e6) == "99.9%");
}

}  // namespace
}  // namespace braid::test
