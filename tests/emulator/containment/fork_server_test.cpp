// What the fuzzer does for a native target where the kernel's rules are too coarse, and what it
// sees.
#include <csignal>

#include <doctest/doctest.h>

#include "deeds.hpp"

namespace braid::test {
namespace {

namespace fs = std::filesystem;

struct Native : Deeds {
  Native() { doer = "deeds_afl"; }

  // A name that nothing else in a shared folder has.
  [[nodiscard]] std::string in(const std::string& folder) const {
    return folder + "/own-" + own.path().filename().native();
  }

  // The names in crashes/ after a campaign that runs only its seeds.
  [[nodiscard]] std::string crashes_among(const Words& seeds, const Words& flags = {}) const {
    const TempDir dir;
    for (std::size_t index = 0; index < seeds.size(); ++index) {
      dir.write("in/" + std::to_string(index), seeds[index]);
    }
    const Finished campaign =
        run_command(Words{program("braid"), "fuzz", "-i", "in", "-o", "out", "--timeout", "30000",
                          "--execs", std::to_string(seeds.size())} +
                        flags + Words{"--", target(doer), "@@"},
                    dir.path());
    REQUIRE_MESSAGE(campaign.status == 0, campaign.err);
    std::string names;
    for (const fs::path& file : files_in(dir / "out/default/crashes")) {
      names += file.filename().native() + "\n";
    }
    return names;
  }
};

TEST_CASE_FIXTURE(Native, "temporary files work under a fork server, and go with their run") {
  const auto check = [&](const std::string& name) {
    CAPTURE(name);
    const std::string made = "create " + name + " x\ninsist\n";
    CHECK(run({"tmpfile", made + "patch " + name + " y\ninsist\nread " + name, "read " + name,
               made + "create " + name, made + "unlink " + name + "\ninsist\nstat " + name,
               made + "rename " + name + " " + name + "2\ninsist\nrename " + name + "2 here",
               "mkdir " + name + "\nwrite " + name + "/a x\ninsist\nrmdir " + name, made + "abort"},
              {"--repeat", "2"}) ==
          exits({0, 0, ENOENT, EEXIST, ENOENT, 0, ENOTEMPTY}) + ", crash 6");
    CHECK_FALSE(contains(said, "contained"));
    CHECK_FALSE(fs::is_symlink(name));
  };
  for (const char* folder : {"/tmp", "/var/tmp", "/dev/shm"}) check(in(folder));
}

TEST_CASE_FIXTURE(Native, "two fuzzers that use one name in /tmp each have a file of their own") {
  const std::string name = in("/tmp");
  Command other({"env", "TMPDIR=" + outside.path().native(), program("braid"), "run", "-i",
                 own.write("script", "create " + name + " theirs\nwait 600000"), "--timeout",
                 "600000", "--no-affinity", "--", target(doer), "@@"},
                work.path());
  REQUIRE(eventually([&] { return fs::is_symlink(name); }));
  CHECK(run({"read " + name, "create " + name + " x\ninsist\nread " + name,
             "write " + name + " x\nunlink " + name + "\nread " + name,
             "mkdir " + name + "\nwrite " + name + "/a x\nrename " + name + "/a " + name + "2"}) ==
        exits({ENOENT, 0, ENOENT, 0}));
  CHECK(fs::is_symlink(name));
  kill(other.pid(), SIGINT);
  other.wait();
  CHECK_FALSE(fs::is_symlink(name));
}

TEST_CASE_FIXTURE(Native, "a name in /tmp works in a program that closes its descriptors") {
  const std::string name = in("/tmp");
  CHECK(run({"close-all\nwrite " + name + " x\nread " + name,
             "write " + name + " x\nclose-all\nexecute :<" + name}) == exits({0, 0}));
}

TEST_CASE_FIXTURE(Native, "under a fork server, a run changes copies of its directory's files") {
  work.write("old", "first");
  work.write("sub/deep/old", "second");
  const std::string before = listing_of(work.path());
  CHECK(run({"patch old FI\ninsist\nread old", "append sub/deep/old +\ninsist\nread sub/deep/old",
             "create sub/new x\ninsist\nrename sub/new sub/deep/old\ninsist\nread sub/deep/old",
             "unlink sub/deep/old\ninsist\nread sub/deep/old", "write old y\nread old",
             "read old\nread sub/deep/old\nread sub/new"},
            {"--show-output"}) == exits({0, 0, 0, ENOENT, 0, ENOENT}));
  for (const char* text : {"[FIrst]", "[second+]", "[x]", "[y]", "[first]", "[second]"}) {
    CHECK_MESSAGE(contains(said, text), said);
  }
  CHECK_FALSE(contains(said, "contained"));
  CHECK(listing_of(work.path()) == before);

  CHECK(run({"chdir sub/deep\nwhere", "write sub/real x"}, {"--allow-write", "sub"}) ==
        exits({0, 0}));
  CHECK(contents_of(work / "sub/real") == "x");
}

TEST_CASE_FIXTURE(Native, "under a fork server, each way of being kept from a file is announced") {
  for (const std::string& script :
       {"patch " + canary + " x", "unlink " + canary, "rename " + canary + " mine"}) {
    CHECK(run({"where", script}) == exits({0, EACCES}));
    CHECK_MESSAGE(contains(said, "kept from changing '" + canary + "'"), script);
  }
}

TEST_CASE_FIXTURE(Native, "a child's crash is seen after many runs have left helpers behind") {
  Words scripts(100, "fork 1");
  scripts.emplace_back("in-child\nfault");
  CHECK(run(scripts).ends_with("exit 0, crash 11"));
}

TEST_CASE_FIXTURE(Native, "the crash of a child that nobody waits for belongs to its own run") {
  CHECK(run({"in-orphan\nallocate 4\nfault", "wait 50"}) == "crash 11, exit 0");
  CHECK(run({"in-orphan\nwait 100\nfault", "wait 300"}).ends_with(", exit 0"));
}

TEST_CASE_FIXTURE(Native, "orphans that have ended do not count towards the limit on processes") {
  CHECK(run({"in-orphan"}, {"--repeat", "1500"}) == exits({0}));
  CHECK_FALSE(contains(said, "contained"));
}

TEST_CASE_FIXTURE(Native,
                  "under a fork server, a new file elsewhere is written in the scratch directory") {
  const std::string log = outside / "log";
  CHECK(run({"create " + log + " x\ninsist\npatch " + log + " y", "patch " + log + " y",
             "write " + log + "/none x"},
            {"--repeat", "2"}) == exits({0, ENOENT, ENOENT}));
  CHECK_FALSE(fs::exists(log));
  CHECK(contains(said, "--allow-write '" + outside.path().native() + "' makes it real"));
}

TEST_CASE_FIXTURE(Native, "the user's own files in /tmp stay as they are") {
  const std::string users = in("/tmp") + "-users";
  const std::string name = in("/tmp");
  fs::copy(canary, users);
  CHECK(run({"write " + users + " x", "unlink " + users, "rename " + users + " " + name,
             "write " + name + " x\nrename " + name + " " + users,
             "write " + name + " x\nrename " + name + " " + canary,
             "symlink " + canary + " " + name + "\nwrite " + name + " x"}) ==
        exits({EACCES, EACCES, EACCES, EACCES, EACCES, EACCES}));
  CHECK(contains(said, "kept from changing '" + users + "'"));
  CHECK(contents_of(users) + contents_of(canary) == "alivealive");
  fs::remove(users);
}

TEST_CASE_FIXTURE(Native, "the names that a killed fuzzer has left in /tmp are taken over") {
  const std::string name = in("/tmp");
  Command fuzzer({"env", "TMPDIR=" + outside.path().native(), program("braid"), "run", "-i",
                  own.write("script", "create " + name + " x\nwait 600000"), "--timeout", "600000",
                  "--", target(doer), "@@", mark},
                 work.path());
  REQUIRE(eventually([&] { return fs::is_symlink(name); }));
  kill(fuzzer.pid(), SIGKILL);
  fuzzer.wait();
  CHECK(run({"create " + name + " x"}) == exits({0}));
  CHECK_FALSE(fs::is_symlink(name));
}

TEST_CASE_FIXTURE(Native, "with Debian 12's Landlock, a target truncates only its own files") {
  launcher = {"env", "LD_PRELOAD=" + target("old_landlock")};
  const std::string near = work.write("near", "alive");
  const auto check = [&](const std::string& verb) {
    CAPTURE(verb);
    CHECK(run({verb + canary, verb + "near", verb + "/proc/self/root" + canary,
               "write mine text\n" + verb + "mine", verb + "none",
               "write " + in("/tmp") + " text\n" + verb + in("/tmp")}) ==
          exits({EACCES, EACCES, EACCES, 0, ENOENT, 0}));
    CHECK(contains(said, "kept from changing '" + canary + "'"));
    CHECK(contents_of(canary) + contents_of(near) == "alivealive");
  };
  for (const char* verb : {"truncate ", "empty ", "truncate-by-fd "}) check(verb);
  CHECK(run({"truncate " + canary}, {"--allow-write", outside.path()}) == exits({0}));
  CHECK(contents_of(canary) == "al");
}

TEST_CASE_FIXTURE(Native, "with Debian 12's Landlock, a target signals only its own processes") {
  launcher = {"env", "LD_PRELOAD=" + target("old_landlock")};
  const Command bystander({"setsid", "sleep", "600"});
  REQUIRE(eventually([&] { return getpgid(bystander.pid()) == bystander.pid(); }));
  const std::string pid = std::to_string(bystander.pid());
  CHECK(run({"kill " + pid, "kill -" + pid, "kill-thread " + pid, "queue " + pid, "own " + pid,
             "kill-child", "own 0", "abort"}) ==
        exits({EPERM, EPERM, EPERM, EPERM, EPERM, 0, 0}) + ", crash 6");
  CHECK(contains(said, "kept from calling kill on a process that is not its own"));
  CHECK(contains(contents_of("/proc/" + pid + "/status"), "sleeping"));
}

TEST_CASE_FIXTURE(Native, "under a fork server, only a child's own fault or abort is a crash") {
  CHECK(run({"in-child\nfault", "in-child\nabort", "in-child\nin-child\nfault", "in-child\nwhere",
             "kill-child", "kill-child 6", "in-child\nkill-thread 0", "execute true"}) ==
        "crash 11, crash 6, crash 11, " + exits({0, 0, 0, 0, 0}));
  CHECK(contains(crashes_among({"where", "in-child\nfault"}), "in:child"));
}

TEST_CASE_FIXTURE(Native, "under a fork server, a finding has its kind") {
  const Words seeds = {"where", "read none"};
  CHECK(crashes_among(seeds).empty());
  CHECK(contains(crashes_among(seeds, {"--crash-exit-code", "2"}), "kind:exit-status"));
  CHECK(crashes_among({"where", "exit 101"}).empty());
  doer = "panics_afl";
  CHECK(contains(crashes_among({"calm", "panic"}), "kind:panic"));
  doer = "deeds_asan";
  CHECK(contains(crashes_among({"where", "overflow"}), "kind:sanitizer"));
  CHECK(contains(crashes_among({"where", "catch 6\noverflow"}), "kind:sanitizer"));
  const std::string aborted = crashes_among({"where", "abort"}, {"--memory", "64"});
  CHECK((contains(aborted, "sig:06") && !contains(aborted, "kind:")));
}

TEST_CASE_FIXTURE(Native, "under a fork server, a write that the quota fails is no crash") {
  CHECK(crashes_among({"where", "grow 300\ninsist"}).empty());
}

TEST_CASE_FIXTURE(Native, "under a fork server, --memory makes allocations fail") {
  CHECK(run({"allocate 100", "allocate 8"}, {"--memory", "64"}) == exits({ENOMEM, 0}));
}

}  // namespace
}  // namespace braid::test
