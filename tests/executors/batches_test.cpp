// Fresh runs in the midst of a batch, and batches that are cut short.
#include <csignal>

#include <doctest/doctest.h>

#include <braid/base/error.hpp>

#include "support/harness.hpp"

namespace braid::test {
namespace {

namespace fs = std::filesystem;

std::vector<Bytes> batch_of(const Words& wishes) {
  std::vector<Bytes> inputs;
  for (const std::string& wish : wishes) inputs.emplace_back(wish.begin(), wish.end());
  return inputs;
}

// Its third input makes the file `mark`, and then blocks for longer than any test lasts.
struct Blocking {
  TempDir dir;
  std::string mark = dir / "mark";
  std::string program = dir / "program";
  bool copied = fs::copy_file(target("batch"), program);
  Harness harness{{"--timeout", "600000", "--allow-write", dir.path(), "--", program, "@@", mark}};
  std::vector<Bytes> inputs = batch_of({"abort", "exit", "mark-and-block", "abort"});
  std::vector<int> codes;
};

TEST_CASE("a fresh run leaves the batch, the observers and later runs as they were") {
  const TempDir dir;
  fs::copy_file(target("batch"), dir / "program");
  Harness harness({"--timeout", "10000", "--", dir / "program", "@@"});
  CHECK(harness.executor.code_files().at(0) == fs::canonical(dir / "program"));
  fs::remove(dir / "program");

  Words wishes(40, "exit");
  wishes[1] = wishes[31] = "abort";
  std::map<std::string, std::map<Edge, int>> edges;
  for (const std::string wish : {"abort", "exit"}) {
    harness.run(wish);
    edges[wish] = harness.edges();
  }
  std::size_t seen = 0;
  harness.executor.run_batch(
      batch_of(wishes), unlimited_work, [&](std::size_t position, Execution execution) {
        const std::string said = harness.executor.target_said();
        const bool aborts = wishes[position] == "abort";
        CHECK(harness.executor.run_fresh(view_of(aborts ? "exit" : "abort")).code ==
              (aborts ? 42 : SIGABRT));
        CHECK(position == seen++);
        CHECK(execution.code == (aborts ? SIGABRT : 42));
        CHECK(harness.edges() == edges[wishes[position]]);
        CHECK(harness.executor.target_said() == said);
      });
  CHECK(seen == wishes.size());
  CHECK(harness.executor.restored_share() == 1);
  CHECK(harness.notices.empty());
}

TEST_CASE("a fresh run leaves the batch's comparisons") {
  const Harness harness({"--timeout", "10000", "--", target("batch"), "@@"});
  detail::Driver driver;
  driver.start(harness.session);
  detail::ComparisonRequests requests;
  requests.add(LogComparisons{});
  REQUIRE(driver.run(std::array{view_of("exit")}, unlimited_work, requests) == 1);
  CHECK(driver.run_fresh(view_of("abort")).code == SIGABRT);
  CHECK_FALSE(driver.read(0).comparisons.empty());
}

TEST_CASE("a fresh run has ample time") {
  Harness harness({"--timeout", "50", "--", target("batch"), "@@"});
  CHECK(harness.ending("nap") == "timeout 0");
  CHECK(harness.executor.run_fresh(view_of("nap")).code == 42);
}

TEST_CASE_FIXTURE(Blocking, "a stop hands over the runs that have finished, and cancels the rest") {
  harness.should_stop = [&] { return codes.empty() && fs::exists(mark); };
  const auto confirm = [&](std::size_t position, Execution execution) {
    codes.push_back(execution.code);
    CHECK(harness.executor.run_fresh(inputs[position]).code == execution.code);
  };
  CHECK_THROWS_AS(harness.executor.run_batch(inputs, unlimited_work, confirm), Stopped);
  CHECK(codes == std::vector{SIGABRT, 42});
  CHECK(harness.notices.empty());
}

TEST_CASE_FIXTURE(Blocking, "an emulator that dies hands over the runs that have finished") {
  harness.should_stop = [&] {
    if (fs::exists(mark) && fs::remove(program)) {
      for (const pid_t emulator : processes_with(mark)) {
        if (getsid(emulator) == emulator) kill(emulator, SIGKILL);
      }
    }
    return false;
  };
  const auto keep = [&](std::size_t, Execution execution) { codes.push_back(execution.code); };
  CHECK_THROWS_AS(harness.executor.run_batch(inputs, unlimited_work, keep), std::runtime_error);
  CHECK(codes == std::vector{SIGABRT, 42});
}

}  // namespace
}  // namespace braid::test
