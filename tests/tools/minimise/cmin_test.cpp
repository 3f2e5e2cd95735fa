#include <csignal>
#include <set>

#include "workbench.hpp"

namespace braid::test {
namespace {

namespace fs = std::filesystem;
using Texts = std::multiset<std::string>;

struct Cmin : Workbench {
  void fill(const Words& inputs) const {
    for (const std::string& input : inputs) dir.write("in/" + input, input);
  }

  [[nodiscard]] Texts kept(const std::string& folder = "out") const {
    Texts texts;
    for (const fs::path& file : files_in(dir / folder)) texts.insert(contents_of(file));
    return texts;
  }

  const Words plain = {"cmin", "-i", "in", "-o", "out"};
};

TEST_CASE_FIXTURE(Cmin,
                  "cmin keeps every edge, in the emulator, on ARM and through a fork server") {
  fill({"aa", "bb", "ab", "ba", "cc", "dd", "abab"});
  for (const char* name : {"sieve", "sieve_aarch64", "sieve_afl"}) {
    subject.front() = target(name);
    succeed({"cmin", "-i", "in", "-o", name});
    CHECK(edges_of(name) == edges_of("in"));
    CHECK(kept(name).size() <= 4);
  }
  CHECK(kept("in").size() == 7);
}

TEST_CASE_FIXTURE(Cmin,
                  "a campaign on a real program shrinks, and each input that stays is needed") {
  subject = {"readelf", "-h", "@@"};
  succeed({"fuzz", "-i", benchmarks().front().seeds, "-o", "in", "--seed=1", "--execs=3000"});
  succeed(plain);
  const int edges = edges_of("in/default/queue");
  CHECK(edges_of("out") == edges);
  const auto files = files_in(dir / "out");
  CHECK(files.size() < files_in(dir / "in/default/queue").size());
  for (const fs::path& file : {files.front(), files[files.size() / 2], files.back()}) {
    fs::rename(file, dir / "aside");
    CHECK(edges_of("out") < edges);
    fs::rename(dir / "aside", file);
  }
}

TEST_CASE_FIXTURE(Cmin, "hit counts are kept on request") {
  fill({"aa", "aaaaaaaaa"});
  succeed(plain);
  CHECK(kept() == Texts{"aa"});
  succeed({"cmin", "--hit-counts", "-i", "in", "-o", "counts"});
  CHECK(kept("counts") == Texts{"aa", "aaaaaaaaa"});
}

TEST_CASE_FIXTURE(Cmin, "equal names in subfolders do not replace each other") {
  const std::string longest(255, 'n');
  dir.write("in/1/x.txt", "aa");
  dir.write("in/2/x.txt", "bb");
  dir.write("in/queue/x-2.txt", "cc");
  dir.write("in/1/" + longest, "dd");
  dir.write("in/2/" + longest, "ee");
  succeed(plain);
  CHECK(kept() == Texts{"aa", "bb", "cc", "dd", "ee"});
  CHECK(contents_of(dir / "out/x-2.txt") == "bb");
}

TEST_CASE_FIXTURE(Cmin, "crashes and hangs are named and left out, or chosen apart") {
  flags = {"--timeout", "100"};
  fill({"aa", "<", "<<", "~"});
  const std::string said = succeed(plain);
  CHECK(kept() == Texts{"aa"});
  CHECK(contains(said, "left out 2 inputs that crashed: '<', '<<'"));
  CHECK(contains(said, "left out 1 input that timed out: '~'"));
  succeed({"cmin", "--all", "-i", "in", "-o", "all"});
  CHECK(edges_of("all") == edges_of("in"));
  succeed({"cmin", "-C", "-i", "in", "-o", "crashes"});
  CHECK(kept("crashes").size() == 1);
  expect_refusal({"cmin", "-i", "crashes", "-o", "none"}, "every input crashes, times out");
  CHECK_FALSE(fs::exists(dir / "none"));
}

TEST_CASE_FIXTURE(Cmin, "with --check-heap, an overflow is a crash") {
  fill({"aa", "^bb"});
  CHECK(contains(succeed(plain + Words{"--check-heap"}), "left out 1 input that crashed: '^bb'"));
  CHECK(kept() == Texts{"aa"});
}

TEST_CASE_FIXTURE(Cmin, "of AFL++'s output directory, only the queues count") {
  dir.write("in/main/fuzzer_stats", "hh");
  dir.write("in/main/queue/id:000000", "aa");
  dir.write("in/main/queue/.state/redundant_edges/id:000000", "gg");
  dir.write("in/main/crashes/README.txt", "ff");
  dir.write("in/main/crashes/id:000000", "<");
  dir.write("in/other/queue/id:000001,removed", "");
  dir.write("in/other/plot_data", "ee");
  dir.write("in/other/queue/id:000000", "bb");
  CHECK(contains(succeed(plain), "passed over 1 file in crashes/"));
  CHECK(kept() == Texts{"aa", "bb"});
  succeed({"cmin", "-A", "-i", "in", "-o", "all"});
  CHECK(kept("all") == Texts{"aa", "bb", "<"});
}

TEST_CASE_FIXTURE(Cmin, "an input beyond the usual size counts, and so do fuzzed arguments") {
  dir.write("in/large", std::string(3 << 19, 'z') + "h");
  dir.write("in/small", "aa");
  succeed(plain);
  CHECK(kept().size() == 2);
  expect_refusal({"cmin", "--max-len=9", "-i", "in", "-o", "short"}, "raise --max-len");

  flags = {"--fuzz-args", "2"};
  for (const char* input : {"aazz", "bbzz", "cczz"}) dir.write(std::string("args/") + input, input);
  succeed({"cmin", "-i", "args", "-o", "one"});
  CHECK(kept("one").size() == 1);
}

TEST_CASE_FIXTURE(Cmin, "cmin refuses whatever would change its input or an earlier result") {
  fill({"aa"});
  dir.write("full/.hidden", "mine");
  fs::create_directory_symlink("in", dir / "link");
  for (const char* output :
       {"in", "in/", "./in/new/deeper", "link", "link/new", "full/../in/new"}) {
    expect_refusal({"cmin", "-i", "in", "-o", output}, "is within the input");
  }
  expect_refusal({"cmin", "-i", "in", "-o", "full"}, "already holds files");
  expect_refusal({"cmin", "-i", "in", "-o", "."}, "already holds files");
  expect_refusal({"cmin", "-i", "in", "-o", "full/.hidden"}, "cannot write");
  expect_refusal(plain + Words{"--file", "link/aa"}, "must lie outside");
  expect_refusal({"cmin", "-i", "full", "-o", "out"}, "there are no inputs");
  expect_refusal({"cmin", "-i", "missing", "-o", "out"}, "cannot read");
  CHECK(std::distance(fs::directory_iterator(dir / "in"), {}) == 1);
  CHECK_FALSE(fs::exists(dir / "out"));
}

TEST_CASE_FIXTURE(Cmin, "an interrupted cmin fails, and writes nothing") {
  fill({"aa", "~"});
  subject.push_back(dir.path());
  Command running(command(plain + Words{"--timeout", "600000"}), dir.path());
  REQUIRE(eventually([&] { return processes_with(dir.path().native()).size() > 2; }));
  kill(running.pid(), SIGINT);
  CHECK(running.wait().status == 1);
  CHECK_FALSE(fs::exists(dir / "out"));
  CHECK(eventually([&] { return processes_with(dir.path().native()).empty(); }));
}

}  // namespace
}  // namespace braid::test
