#include "tools/report/campaign.hpp"

#include <doctest/doctest.h>

#include "support/targets.hpp"

namespace braid::test {
namespace {

void require_success(const Finished& finished) {
  INFO(finished.err);
  REQUIRE(finished.status == 0);
}

}  // namespace

Browser& browser() {
  static Browser shared;
  return shared;
}

std::string report_target(const std::string& name) { return target("report/" + name); }

Campaign::Campaign(const Words& seeds) {
  for (std::size_t index = 0; index < seeds.size(); ++index) {
    folder_.write("seeds/" + std::to_string(index), seeds[index]);
  }
}

Words Campaign::command(Words fuzzer, const Words& target) const {
  fuzzer[0] = program(fuzzer[0]);
  return fuzzer + Words{"-i", "seeds", "-o", "out", "--seed", "1", "--"} + target;
}

void Campaign::run(const Words& fuzzer, const Words& target) const {
  require_success(run_command(command(fuzzer, target), folder_.path()));
}

void Campaign::fuzz(const Words& target, int execs) const {
  run({"braid", "fuzz", "--disable", "solver", "--execs", std::to_string(execs)}, target);
}

Finished Campaign::braid(const Words& words) const {
  return run_command(Words{program("braid")} + words, folder_.path());
}

std::string Campaign::report() const {
  require_success(braid({"report", "out", "-o", "report.html"}));
  return browser().open(folder_ / "report.html");
}

std::string Campaign::coverage(const std::string& format) const {
  require_success(braid({"cov", "out", "--format", format, "-o", "coverage"}));
  return contents_of(folder_ / "coverage");
}

}  // namespace braid::test
