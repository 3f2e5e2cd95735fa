// -j: several instances under one supervisor.
#include <csignal>
#include <set>

#include <doctest/doctest.h>

#include <braid/base/text.hpp>

#include "campaign.hpp"
#include "support/marks.hpp"

namespace braid::test {
namespace {

namespace fs = std::filesystem;

struct Jobs : RecordsCampaign {
  // Kills an instance, and waits until another process has taken its place.
  void kill_and_await(const std::string& instance, int signal) const {
    const pid_t old = pid_of(instance);
    kill(old, signal);
    REQUIRE(eventually([&] { return pid_of(instance) != old; }));
  }
};

TEST_CASE_FIXTURE(Jobs,
                  "the instances share --execs, their finds and one status line" * two_cores()) {
  dir.write("seeds/one.rec", "seed");
  dir.write("seeds/empty", "");
  dir.write("seeds/two.rec", "more");
  const std::string said = fuzz({"-j", "3", "-i", dir / "seeds", "--execs", "30001", "-c", "0"});
  CHECK(figure("/execs") == 10001);
  for (const char* instance : {"default-2", "default-3"}) {
    CHECK(figure("/execs", instance) == 10000);
    CHECK(count_named(out / instance / "queue", "sync:default,") > 0);
    CHECK(contains(contents_of(out / instance / "target.json"), R"("extension": "rec")"));
  }
  CHECK(count_in(said, "skipped 'empty'") == 1);
  CHECK(count_in(said, "-c is ignored") == 1);
  CHECK(count_in(said, "starting from") == 1);
  CHECK_MESSAGE(contains(split(said, "\n").back(), "30,001 executions"), said);
  CHECK(nothing_runs());
}

TEST_CASE_FIXTURE(Jobs, "what one instance finds, the other has while both run") {
  // Only the first reads peers, so this find can reach the second through the first alone.
  Command fuzzer(
      command({"-j", "2", "-S", "ours", "--disable", "havoc,input-to-state,grey-concolic,tracer"}));
  REQUIRE(eventually([&] { return has_begun("ours-2"); }));
  dir.write("out/peer/queue/id:000000", solved_record(9));
  REQUIRE(
      eventually([&] { return count_named(out / "ours-2/queue", "sync:ours,src:000001") == 1; }));
  CHECK(contents_of(files_in(out / "ours-2/queue").back()) == solved_record(9));
  kill(fuzzer.pid(), SIGINT);
  CHECK(fuzzer.wait().status == 0);
  CHECK(nothing_runs());
  CHECK_FALSE(contains(log(), "started again"));
}

TEST_CASE_FIXTURE(Jobs,
                  "no entry is traced twice, after a kill or with another number of instances" *
                      two_cores()) {
  // Nothing new is found, so the seeds are all the entries, and each instance trims its own copies.
  constexpr unsigned entries = 120;
  for (unsigned kind = 0; kind < entries; ++kind) {
    dir.write("seeds/" + std::to_string(kind), std::string(100, static_cast<char>(kind)));
  }
  const Words flags = {"-i", dir / "seeds", "--disable",
                       "havoc,input-to-state,grey-concolic,solver,calibrate,check-heap"};
  const auto traced_by = [&](const std::string& instance) {
    return figure("/parts/tracer/entries", instance);
  };
  const auto marks = [&] { return count_in(contents_of(out / "default/journal"), " once "); };

  // The loading and surveying take two runs of each entry.
  fuzz(flags + Words{"--execs", std::to_string(2 * entries + 25)});
  REQUIRE(traced_by("default") > 0);
  REQUIRE(traced_by("default") < entries / 2);
  const std::uint64_t alone = traced_by("default");

  SUBCASE("with more, and then fewer") {
    fuzz(flags + Words{"-j", "3", "--execs", std::to_string(3 * (2 * entries + 25))});
    REQUIRE(traced_by("default-3") > 0);
    CHECK(contains(fuzz(flags + Words{"-j", "2"}), "nothing left to try"));
    CHECK(traced_by("default") + traced_by("default-2") + traced_by("default-3") == entries);
  }
  SUBCASE("after a kill, which the saved state knows nothing of") {
    fs::copy(out / "default/state", dir / "state");
    fuzz(flags + Words{"--execs", std::to_string(2 * entries + 25)});
    REQUIRE(traced_by("default") > alone);
    fs::copy(dir / "state", out / "default/state", fs::copy_options::overwrite_existing);
    fuzz(flags + Words{"-j", "2"});
    CHECK(traced_by("default") + traced_by("default-2") == entries);
  }
  CHECK(figure("/parts/trim/bytes_removed") > 0);
  CHECK(marks() == entries);
}

TEST_CASE_FIXTURE(Jobs, "resuming without -j takes in what the other instances had") {
  fuzz({"-j", "2", "--execs", "200"});
  const std::string number = std::to_string(1'000'000 + figure("/next_entry", "default-2"));
  dir.write("out/default-2/queue/id:" + number.substr(1) + ",src:000000", solved_record(200));
  fuzz({"--execs", "2000"});
  CHECK(count_named(queue, "sync:default-2,src:" + number.substr(1)) == 1);
}

TEST_CASE_FIXTURE(Jobs, "a new instance gets all of a queue, whoever first found its entries") {
  dir.write("out/default/queue/id:000000,orig:seed", "seed");
  dir.write("out/default/queue/id:000001,sync:default-2,src:000005", solved_record(200));
  fuzz({"-j", "2", "--execs", "40"});
  CHECK(count_named(out / "default-2/queue", "sync:default,src:000001") == 1);
}

TEST_CASE_FIXTURE(Jobs, "a dead instance is started again, and a dead supervisor leaves nothing" *
                            two_cores()) {
  Command fuzzer(command({"-j", "2"}));
  REQUIRE(eventually([&] { return has_begun() && has_begun("default-2"); }));
  kill_and_await("default-2", SIGKILL);
  kill_and_await("default", SIGTERM);
  CHECK(contains(log(), "the instance default-2 died of SIGKILL, and is started again"));
  CHECK(contains(log(), "the instance default was stopped, and is started again"));
  kill(fuzzer.pid(), SIGKILL);
  CHECK(fuzzer.wait().status == -SIGKILL);
  CHECK(eventually([&] { return nothing_runs(); }));
}

TEST_CASE_FIXTURE(Jobs, "an instance that keeps dying at once ends the campaign" * two_cores()) {
  Command fuzzer(command({"-j", "2", "--max-len", "1"}));
  REQUIRE(eventually([&] { return has_begun() && has_begun("default-2"); }));
  std::set<pid_t> killed;
  REQUIRE(eventually([&] {
    if (const pid_t pid = pid_of("default-2"); killed.insert(pid).second) kill(pid, SIGKILL);
    return contains(log(), "times in a row");
  }));
  CHECK(fuzzer.wait().status == 1);
  CHECK(nothing_runs());
}

TEST_CASE_FIXTURE(Jobs, "--until-crash and --time stop every instance" * two_cores()) {
  CHECK(contains(fuzz({"-j", "2", "--until-crash"}), "/crashes/id:000000"));
  CHECK(nothing_runs());
  // On a busy machine the time can run out while the campaign starts, which is an error.
  for (int seconds = 1;; seconds *= 2) {
    const int status = run_command(command({"-j", "2", "--time", std::to_string(seconds)})).status;
    CHECK(nothing_runs());
    if (status == 0) break;
    REQUIRE_MESSAGE(contains(log(), "the time ran out"), log());
  }
}

TEST_CASE_FIXTURE(Jobs, "bad usage and an unusable target are told of once, with exit 2") {
  CHECK(contains(fuzz({"-j", "0"}, 2), "from 1 to 1000"));
  CHECK(contains(fuzz({"-j", "2", "--file", dir / "input"}, 2), "cannot share the one path"));
  arguments.clear();
  const std::string said = fuzz({"-j", "4"}, 2);
  CHECK_MESSAGE(count_in(said, "braid fuzz: ") == 1, said);
  CHECK_FALSE(fs::exists(out / "default-2"));
  CHECK(nothing_runs());
}

TEST_CASE_FIXTURE(Jobs, "a fuzzer that writes to OUT itself takes -j too") {
  for (const char* name : {"eclipser", "fuzzolic"}) {
    fs::remove_all(out);
    const Finished fuzzer =
        run_command(command_of({program(name), "-o", out, "-j", "2", "--execs", "600"}));
    REQUIRE_MESSAGE(fuzzer.status == 0, log());
    CHECK(figure("/execs", ".") == 300);
    CHECK(count_named(out / "instance-2/queue", "sync:instance-1,") > 0);

    // The tools look into every instance.
    fs::copy(*fs::directory_iterator(out / "queue"), out / "instance-2/crashes/id:000999");
    CHECK(contains(run_command({program("braid"), "triage", "--json", out}).out,
                   "instance-2/crashes/id:000999"));
  }
}

}  // namespace
}  // namespace braid::test
