// `braid fuzz --cluster`, from the outside.
#include <algorithm>
#include <csignal>
#include <map>
#include <set>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "cluster/nats_server.hpp"
#include "support/marks.hpp"
#include "support/targets.hpp"

namespace braid::test {
namespace {

namespace fs = std::filesystem;

// Such a node finds nothing itself, so all that it gains has come from the others.
const Words passive = {"--disable", "survey,input-to-state,havoc,grey-concolic,tracer,solver"};

std::size_t occurrences(std::string_view text, std::string_view part) {
  const std::size_t at = text.find(part);
  return at == std::string_view::npos ? 0 : 1 + occurrences(text.substr(at + 1), part);
}

struct Machines {
  [[nodiscard]] Words command(const std::string& name, const std::string& seed, const Words& flags,
                              const Words& program_and_arguments = {target("rooms")}) const {
    return Words{program("braid"),
                 "fuzz",
                 "--cluster",
                 "nats://ann:s3cret@" + server.address(),
                 "--campaign",
                 "c",
                 "-o",
                 dir / name,
                 "-i",
                 dir.write("seeds/" + name, seed)} +
           flags + Words{"--"} + program_and_arguments;
  }

  void start(const std::string& name, const std::string& seed) {
    running.try_emplace(name, command(name, seed, passive));
  }

  std::string stop(const std::string& name) {
    kill(running.at(name).pid(), SIGINT);
    const Finished finished = running.at(name).wait();
    running.erase(name);
    CHECK_MESSAGE(finished.status == 0, finished.err);
    CHECK(!contains(finished.out + finished.err, "s3cret"));
    return finished.err;
  }

  [[nodiscard]] Words contents(const std::string& name, const std::string& folder) const {
    Words all;
    const fs::path path = dir / name + "/default/" + folder;
    if (!fs::exists(path)) return all;
    for (const fs::path& file : files_in(path)) all.push_back(contents_of(file));
    return all;
  }

  // Whether every running node comes to have an entry for each of these rooms.
  [[nodiscard]] bool all_enter(std::string_view rooms) const {
    return eventually([&] {
      return std::ranges::all_of(running, [&](const auto& node) {
        std::set<char> missing(rooms.begin(), rooms.end());
        for (const std::string& entry : contents(node.first, "queue")) missing.erase(entry[0]);
        return missing.empty();
      });
    });
  }

  [[nodiscard]] nlohmann::json stats(const std::string& name) const {
    return nlohmann::json::parse(contents_of(dir / name + "/default/stats.json"));
  }

  NatsServer server{"authorization { user: ann, password: s3cret }"};
  TempDir dir;
  std::map<std::string, Command> running;
};

TEST_CASE_FIXTURE(Machines,
                  "three nodes end with the same edges, whatever becomes of the server" * slow()) {
  start("first", "a");
  start("second", "b");
  REQUIRE(all_enter("ab"));

  // With the server down, the second node gains an entry, and ends before it can send it.
  server.kill();
  stop("second");
  start("second", "c");
  REQUIRE(eventually([&] {
    const std::string said = running.at("second").err_so_far();
    return contains(said, "results go to") && contains(said, "cannot be reached");
  }));
  // It tries the server again on its way out, and does not repeat the notice.
  const std::string alone = stop("second");
  CHECK(occurrences(alone, "cannot be reached") == 1);
  CHECK(contains(alone, "1 input not sent"));
  start("second", "b");
  REQUIRE(eventually([&] { return contains(running.at("first").err_so_far(), "sent later"); }));
  server.start();
  REQUIRE(all_enter("abc"));
  CHECK(eventually([&] { return contains(running.at("first").err_so_far(), "is back"); }));

  // The server comes back empty, and the node that had found two of the rooms is away.
  stop("second");
  server.kill();
  fs::remove_all(server.store());
  server.start();
  start("late", "a");
  REQUIRE(all_enter("abc"));
  start("second", "b");

  // A node that fuzzes ends at its first crash, and sends it on its way out.
  const Finished finder = run_command(
      command("finder", "d1234", {"--seed", "1", "--until-crash", "--execs", "1000000"}));
  REQUIRE_MESSAGE(contents("finder", "crashes").size() == 1, finder.err);
  for (const char* name : {"first", "second", "late"}) {
    CHECK(eventually([&] { return contents(name, "crashes") == contents("finder", "crashes"); }));
  }
  REQUIRE(all_enter("abcd"));
  REQUIRE(eventually([&] {
    const auto edges = [&](const char* name) { return stats(name)["edges"]; };
    return edges("first") >= edges("finder") && edges("first") == edges("second") &&
           edges("first") == edges("late");
  }));

  const std::string said = stop("first");
  CHECK(contains(said, "joined the campaign 'c' at " + server.url()));
  stop("second");
  stop("late");
  CHECK(stats("late")["parts"]["cluster"]["kept"] >= 3);
  CHECK(run_command({"grep", "-rl", "s3cret", dir.path()}).out == "");
}

TEST_CASE_FIXTURE(Machines, "a node refuses a campaign for another target") {
  const auto join = [&](const std::string& name, const Words& words) {
    return run_command(command(name, "dK3Y", {"--execs", "200"}, words));
  };
  // A command that does not work founds no campaign.
  CHECK(run_command(command("unread", "a", {}, {"true", "-x"})).status == 2);
  REQUIRE(join("founder", {target("rooms")}).status == 0);
  fs::copy(target("rooms"), dir / "copy");
  CHECK(join("elsewhere", {dir / "copy"}).status == 0);

  for (const Words& other : {Words{"cat"}, {target("rooms"), "-x"}}) {
    const Finished refused = join("refused" + std::to_string(other.size()), other);
    CHECK(refused.status == 2);
    CHECK_MESSAGE(contains(refused.err, "is for a different target: 'rooms'"), refused.err);
  }
  // One that has no reason of its own to stop.
  CHECK(run_command(command("endless", "a", passive, {"cat"})).status == 2);
}

TEST_CASE_FIXTURE(Machines, "the instances of -j join, and are refused, together") {
  start("single", "a");
  running.try_emplace("team", command("team", "b", passive + Words{"-j", "2"}));
  CHECK(all_enter("ab"));
  const Finished refused = run_command(command("other", "a", {"-j", "2"}, {"cat"}));
  CHECK_MESSAGE(refused.status == 2, refused.err);
  stop("team");
  stop("single");
}

TEST_CASE_FIXTURE(Machines, "a libFuzzer harness is a node too, unless it has MemorySanitizer") {
  const auto fuzz = [&](const std::string& harness, const std::string& name, const Words& flags) {
    return run_command(Words{target(harness), "--cluster", "ann:s3cret@" + server.address(),
                             "--campaign", "c", "-o", dir / name + "/default", "--until-crash"} +
                       flags);
  };
  const std::string zeros = dir.write("zeros", std::string(64, '\0'));
  CHECK(fuzz("locks_clang", "finder", {"-i", zeros, "--seed", "1", "--execs", "2000000"}).status ==
        77);
  CHECK(fuzz("locks_clang", "other", {"--disable", "survey,input-to-state,havoc,grey-concolic"})
            .status == 77);
  REQUIRE(contents("finder", "crashes").size() == 1);
  CHECK(contents("other", "crashes") == contents("finder", "crashes"));

  const Finished refused = fuzz("behaviours_msan", "third", {});
  CHECK(refused.status == 2);
  CHECK(contains(refused.err, "MemorySanitizer cannot use --cluster"));
}

TEST_CASE("a fuzzer that leaves the cluster out has neither its flags nor libnats") {
  const std::string fuzzer = BRAID_BINARY_DIR "/tests/without_cluster";
  const auto libraries_of = [](const std::string& file) {
    return run_command({"readelf", "--dynamic", file}).out;
  };
  CHECK(contains(libraries_of(program("braid")), "libnats"));
  CHECK(contains(libraries_of(fuzzer), "libstdc++"));
  CHECK(!contains(libraries_of(fuzzer), "libnats"));
  const std::string help = run_command({fuzzer, "--help"}).out;
  CHECK(contains(help, "--execs"));
  CHECK(!contains(help, "--cluster"));
}

TEST_CASE_FIXTURE(Machines, "a campaign without --cluster has one thread") {
  Command fuzzer({program("braid"), "fuzz", "-o", dir / "alone", "--disable", "solver-z3", "--",
                  target("rooms")});
  REQUIRE(eventually([&] { return fs::exists(dir / "alone/default/stats.json"); }));
  const fs::directory_iterator threads("/proc/" + std::to_string(fuzzer.pid()) + "/task");
  CHECK(std::distance(threads, {}) == 1);
  kill(fuzzer.pid(), SIGINT);
  CHECK(fuzzer.wait().status == 0);
}

}  // namespace
}  // namespace braid::test
