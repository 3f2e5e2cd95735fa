// What a campaign learns from its seeds: whether going idle is a hang, and the time limit.
#include "seeded.hpp"

namespace braid::test {
namespace {

TEST_CASE_FIXTURE(Seeded, "a target whose seeds go idle has finished when it does") {
  Words command = viewer;
  SUBCASE("from a file") {}
  SUBCASE("static, for another CPU, from standard input") {
    command = {"--env", "VIEWER=1", "--", target("waiter_aarch64")};
  }
  seed("f.w");
  CHECK(contains(fuzz(command).err, "goes idle"));
  CHECK(saved("queue") == "f.w");
  CHECK(saved("hangs") + saved("crashes") == "");
  CHECK(stored()["idle_is_exit"] == true);
  CHECK(stored()["timeout_ms"] == 1000);

  // By now the corpus has an input that exits with 0, which must not change the decision.
  seed("ec");
  fuzz(Words{"-j", "2"} + command, "200");
  CHECK(stored()["idle_is_exit"] == true);
  CHECK(stored("default-2")["idle_is_exit"] == true);
  CHECK(saved("crashes").starts_with("c"));
  CHECK(braid({"run", "-i", "out/default/queue", "--fail-on-findings"}).status == 0);
  CHECK(contains(braid(Words{"run", "-i", "out/default/queue"} + command).out, "exit 0 (idle)"));
}

TEST_CASE_FIXTURE(Seeded, "going idle is a hang if any seed exits with 0, even a later, slow one") {
  std::string exits = "e";
  SUBCASE("a quick one") {}
  SUBCASE("a slow one") { exits = "s"; }
  seed("i" + exits);
  fuzz(waiter);
  CHECK(saved("queue") == exits);
  CHECK(saved("hangs") == "i");
  CHECK(stored()["idle_is_exit"] == false);
  CHECK(attempt({"run", "-i", "out/default/hangs", "--fail-on-findings"}).status == 3);
  CHECK(attempt(Words{"run", "-i", "seeds/0", "--fail-on-findings"} + waiter).status == 3);
}

TEST_CASE_FIXTURE(Seeded, "going idle is a hang if most seeds exit, though none with 0") {
  seed("iff");
  dir.write("seeds/2", "f, and more");
  fuzz(waiter);
  CHECK(saved("hangs") == "i");
  CHECK(stored()["idle_is_exit"] == false);
}

TEST_CASE_FIXTURE(Seeded, "a changed target is judged again") {
  seed(".");
  fuzz(viewer);
  fuzz(waiter);
  CHECK(stored()["idle_is_exit"] == false);
  fuzz(viewer);
  CHECK(stored()["idle_is_exit"] == true);
}

TEST_CASE_FIXTURE(Seeded, "a viewer whose only seed crashes is fuzzed all the same") {
  seed("c");
  fuzz(viewer);
  CHECK(saved("crashes") == "c");
  CHECK(saved("queue") != "");
  CHECK(stored()["idle_is_exit"] == true);
}

TEST_CASE_FIXTURE(Seeded, "a deadlock is a hang, and is named") {
  seed("d.");
  CHECK(contains(fuzz(viewer).err, "deadlocks"));
  const std::string file = files_in(dir / "out/default/hangs").at(0);
  CHECK(contains(file, "id:000000,cause:deadlock,"));
  CHECK(contains(braid({"run", "-i", file}).out, "timeout (deadlock)"));
  CHECK(contains(braid({"triage", "out"}).out, "hang (deadlock)"));
  CHECK(contains(braid({"tmin", "-i", file, "-o", "small"}).err, "keeping the deadlock"));
}

TEST_CASE_FIXTURE(Seeded, "a campaign and triage tell a long wait from a crash after one") {
  seed("e");
  fuzz(Words{"--env", "NO_LOOPS=1"} + waiter, "20000");
  std::string hangs;
  for (const auto& file : files_in(dir / "out/default/hangs")) hangs += contents_of(file).front();
  for (const char letter : {'d', 'i', 's', 'w'}) CHECK(contains(hangs, std::string(1, letter)));
  CHECK(!contains(hangs, "C"));

  const nlohmann::json found = json_of({"triage", "out", "--json"});
  CHECK(found["groups"].size() == 2);
  CHECK(found["hangs"].size() == 5);
  CHECK(found["unrepeated"].empty());
}

TEST_CASE_FIXTURE(Seeded, "cmin and tmin work on a viewer's plain files") {
  seed("..le");
  braid(Words{"cmin", "-i", "seeds", "-o", "few"} + viewer);
  std::string kept;
  for (const auto& file : files_in(dir / "few")) kept += contents_of(file);
  CHECK(kept == ".le");
  braid(Words{"tmin", "-i", dir.write("long", "....+...."), "-o", "small"} + viewer);
  CHECK(contains(contents_of(dir / "small"), "+"));

  seed("ie", "mixed");
  CHECK(contains(braid(Words{"cmin", "-i", "mixed", "-o", "fewer"} + waiter).out, "timed out"));
}

TEST_CASE_FIXTURE(Seeded, "a slow seed raises the default time limit, which is stored") {
  std::string slow = "s";
  int limit = 5000;
  Words command = waiter;
  SUBCASE("it sleeps") {}
  SUBCASE("it sleeps long") {
    slow = "S";
    limit = 20000;
  }
  SUBCASE("it computes") { slow = "L"; }
  SUBCASE("it has a fork server") { command[1] = target("waiter_afl"); }
  seed(slow);
  CHECK(contains(fuzz(command).err, "a seed is slow"));
  CHECK(saved("queue") == slow);
  CHECK(stored()["timeout_ms"] >= limit);
  CHECK(stored()["idle_is_exit"] == false);

  for (const Words& words : {command, Words{}}) {
    const Finished resumed = braid(Words{"fuzz", "-o", "out", "--execs", "1"} + words);
    CHECK(contains(resumed.err, "resuming from 1 entry"));
    CHECK(stored()["default_timeout_ms"] >= limit);
  }
  CHECK(braid({"run", "-i", "out", "--fail-on-findings"}).status == 0);
}

TEST_CASE_FIXTURE(Seeded, "a slow seed that crashes is a crash, and leaves the time limit alone") {
  std::string letters = "Ce";
  SUBCASE("beside other seeds") {}
  SUBCASE("alone") { letters = "C"; }
  seed(letters);
  fuzz(waiter);
  CHECK(saved("crashes") == "C");
  CHECK(stored()["timeout_ms"] == 1000);
  CHECK(contains(braid({"run", "-i", dir.write("out/default/queue/slow", "s")}).out, "timeout"));
}

TEST_CASE_FIXTURE(Seeded, "a seed's crash repeats even if it needs many times the time limit") {
  seed("Ce");
  fuzz(Words{"--env", "LATE=1"} + waiter);
  CHECK(saved("crashes") == "C");
  CHECK(stored()["timeout_ms"] == 1000);
  CHECK(contains(braid({"run", "-i", "out/default/crashes"}).out, "crash SIGSEGV"));
}

TEST_CASE_FIXTURE(Seeded, "what a target does after a very long sleep is fuzzed") {
  Words command = {"--env", "SLEEP=15"};
  std::string letters = "ice";
  SUBCASE("some seconds") {}
  SUBCASE("an hour, with a time limit") { command = {"--env", "SLEEP=3500", "--timeout", "5000"}; }
  SUBCASE("no seed exits with 0") { letters = "fic"; }
  seed(letters);
  if (letters == "fic") dir.write("seeds/3", "f, and more");
  CHECK(contains(fuzz(command + waiter).err, "sleeps long"));
  CHECK(saved("crashes") == "c");
  CHECK(saved("hangs") == "i");
  CHECK(stored()["default_timeout_ms"] == 1000);
  CHECK(contains(braid({"fuzz", "-o", "out", "--execs", "1"}).err, "resuming from"));
  CHECK(contains(braid({"run", "-i", "out/default/crashes"}).out, "crash SIGSEGV"));
}

TEST_CASE_FIXTURE(Seeded, "a slow seed does not raise --timeout, nor pass for idle") {
  seed("sf");
  CHECK(contains(fuzz(Words{"--timeout", "1000"} + waiter).err, "times out (--timeout 1000)"));
  CHECK(stored()["timeout_ms"] == 1000);
  CHECK(stored()["idle_is_exit"] == false);
}

}  // namespace
}  // namespace braid::test
