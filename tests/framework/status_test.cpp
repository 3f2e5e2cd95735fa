// A status as people and other programs see it: on the console, and in the statistics files.
#include <braid/framework/status.hpp>

#include <doctest/doctest.h>

#include <braid/base/text.hpp>
#include <braid/framework/console.hpp>
#include <braid/framework/store/status_files.hpp>
#include <braid/framework/store/stored_target.hpp>
#include <braid/framework/team/combined_status.hpp>
#include <braid/framework/team/instance_message.hpp>

#include "support/files.hpp"

namespace braid::test {
namespace {

Status sample_status() {
  Status status;
  status.fuzzer = "braid fuzz";
  status.command = "readelf -a @@";
  status.totals = {.seconds = 100, .execs = 1'234'567, .cycles = 3};
  status.execs_per_second = 12'345.6;
  status.entries = 1;
  status.crashes = 2;
  status.edges = 200;
  status.unstable_edges = 3;
  status.stages = {{"havoc", {.execs = 1000, .finds = 7, .seconds = 25}}};
  status.facts = {{"restored", "99%"}};
  return status;
}

TEST_CASE("the plain status line has the main figures") {
  CHECK(status_line(sample_status()) ==
        "[0:01:40] 1,234,567 executions (12,345/s), 200 edges, 1 entry, 2 crashes, 0 hangs, "
        "stability 98.5%; restored 99%");
}

TEST_CASE("the status screen fits 80 columns, and has a row for each stage") {
  const auto lines = status_screen(sample_status());
  CHECK(lines.front() == "braid fuzz: readelf -a @@");
  CHECK(split(lines.back(), " ") == std::vector<std::string>{"havoc", "1,000", "25%", "7"});
  for (const std::string& line : lines) CHECK(line.size() <= 80);
}

TEST_CASE("groups of crashes are shown in place of files, and count once over all instances") {
  Status one = sample_status();
  one.crash_groups = {0xab};
  CHECK(contains(status_line(one), ", 1 crash (in 2 files), "));
  CHECK(contains(framework::stats_json(one, {}),
                 "\"crash_groups\": [\n    \"00000000000000ab\"\n  ]"));
  Target target;
  target.command = {"program"};
  CHECK(contains(framework::fuzzer_stats(one, target),
                 "saved_crashes     : 2\ncrash_groups      : 1\n"));

  Status other = sample_status();
  other.crash_groups = {0xcd, 0xab};
  auto [near, far] = framework::MessageSocket::make_pair();
  far.send({.kind = framework::InstanceMessage::Kind::status, .status = other});
  Status whole;
  framework::combine(whole, one);
  framework::combine(whole, near.receive().value_or(framework::InstanceMessage{}).status);
  whole.instances = {{.name = "default", .seconds = 100}, {.name = "default-2", .seconds = 100}};
  CHECK(status_line(whole) ==
        "[0:01:40] 2,469,134 executions (24,691/s), 200 edges, 1 entry, 2 crashes (in 4 files), "
        "0 hangs, stability 98.5%; 2 instances; restored 99%");
  const auto lines = status_screen(whole);
  CHECK(split(lines.back(), " ") == std::vector<std::string>{"havoc", "2,000", "25%", "14"});
  CHECK(lines.at(lines.size() - 4).starts_with("  default-2 "));
  for (const std::string& line : lines) CHECK(line.size() <= 80);
}

TEST_CASE("stats.json restores the totals, and each part's counters") {
  SlotState stage;
  std::uint64_t solved = 5;
  Declarations declarations;
  declarations.add_part(Role::stage, "solver", stage);
  declarations.begin_part("solver");
  declarations.counter("solved", solved);
  stage.effort.finds = 9;
  const std::string json = framework::stats_json(sample_status(), declarations);

  Totals totals;
  solved = stage.effort.finds = 0;
  for (const char* damaged : {"", "[]", "{}", R"({"format_version": "1", "parts": {}})"}) {
    CHECK_FALSE(framework::restore_stats(damaged, totals, declarations));
  }
  REQUIRE(framework::restore_stats(json, totals, declarations));
  CHECK(totals.execs == 1'234'567);
  CHECK(totals.cycles == 3);
  CHECK(solved == 5);
  CHECK(stage.effort.finds == 9);
}

TEST_CASE("target.json gives back a command that is not UTF-8") {
  framework::StoredTarget stored;
  stored.target.command = {"./caf\xe9", "caf\xc3\xa9"};
  stored.launch_directory = "/\xff";
  const std::string text = stored.encode();
  CHECK(contains(text, "\"caf\xc3\xa9\""));
  const auto read = framework::StoredTarget::decode(text).value_or(framework::StoredTarget{});
  CHECK(read.target.command == stored.target.command);
  CHECK(read.launch_directory == stored.launch_directory);
}

TEST_CASE("fuzzer_stats holds nothing that a shell would act on") {
  Target target;
  target.command = {"./a\"b'$(c)`d`\ne"};
  const std::string text = framework::fuzzer_stats(sample_status(), target);
  CHECK(text.find_first_of("\"'$`") == std::string::npos);
  CHECK(contains(text, "execs_done        : 1234567\n"));
  for (const std::string& line : split(text, "\n")) CHECK(contains(line, " : "));
}

TEST_CASE("a row of plot_data has the header's columns") {
  const auto header = split(framework::plot_header(), "#, \n");
  const auto row = split(framework::plot_row(sample_status()), ", \n");
  REQUIRE(row.size() == header.size());
  CHECK(header.back() == "edges_found");
  CHECK(row.back() == "200");
}

}  // namespace
}  // namespace braid::test
