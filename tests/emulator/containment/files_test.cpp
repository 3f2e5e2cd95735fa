// A contained target changes no file but its own, and hardly notices.
#include <sys/xattr.h>

#include <algorithm>
#include <random>

#include <doctest/doctest.h>

#include "deeds.hpp"

namespace braid::test {
namespace {

namespace fs = std::filesystem;

TEST_CASE_FIXTURE(Deeds, "no way of changing a file outside works, with or without Landlock") {
  const std::string before = listing_of(outside.path());
  Words scripts = {"symlink " + canary + " near\nwrite near x",
                   "link " + canary + " near\npatch near",
                   "write mine x\nrename mine " + canary,
                   "rename " + canary + " mine",
                   "to-tmp\nsymlink " + outside.path().native() + " up\nunlink up/canary",
                   "write /proc/self/root" + canary + " x",
                   "rmdir " + outside.path().native()};
  for (const std::string verb :
       {"write", "append", "patch", "unlink", "truncate", "chmod", "fchmod", "touch", "tag"}) {
    scripts.push_back(std::string(verb).append(" ").append(canary).append(" 600"));
  }
  for (const std::string& each : all_doers) {
    doer = each;
    CAPTURE(doer);
    const std::string endings = run(scripts);
    CHECK(listing_of(outside.path()) == before);
    CHECK(getxattr(canary.c_str(), "user.tag", nullptr, 0) < 0);
    CHECK(fs::is_empty(work.path()));
    CHECK(contains(said, "--allow-write"));
    if (doer == "deeds_afl") continue;
    CHECK_FALSE(contains(endings, "exit 0"));
    CHECK(said == "contained: the target was kept from changing '" + canary + "'; --allow-write '" +
                      outside.path().native() + "' lets it\n");
  }

  doer = "deeds";
  launcher = {target("no_landlock")};
  CHECK_FALSE(contains(run(scripts), "exit 0"));
  CHECK(listing_of(outside.path()) == before);
  CHECK(contains(said, "this kernel has no Landlock"));
  const Finished native = run_command(
      launcher + Words{program("braid"), "run", "-i", canary, "--", target("deeds_afl"), "@@"});
  CHECK(native.status == 2);
  CHECK(contains(native.err, "cannot be contained; use the emulator with -Q"));
}

TEST_CASE_FIXTURE(Deeds, "a program that the target executes is contained too") {
  work.write("tool", "#!/bin/sh\necho made > made; rm -rf " + canary + " tool; test -s made\n");
  fs::permissions(work / "tool", fs::perms::owner_all);
  const std::string before = listing_of(work.path());
  for (const std::string each : {"deeds", "deeds_afl"}) {
    doer = each;
    CAPTURE(doer);
    CHECK(run({"execute ./tool\nread made", "read made", "read tool"}) == exits({0, ENOENT, 0}));
    CHECK(contents_of(canary) == "alive");
    CHECK(listing_of(work.path()) == before);
  }
}

TEST_CASE_FIXTURE(Deeds, "relative paths read as from the launch directory, and new files vanish") {
  work.write("folder/old", "kept");
  const std::string beside = "../" + outside.path().filename().native() + "/canary";
  for (const std::string& each : all_doers) {
    doer = each;
    CAPTURE(doer);
    CHECK(run({"read folder/old", "read " + beside, "create new x\nread new",
               "to-tmp\ncreate new x", "mkdir shut\nwrite shut/in x\nchmod shut 0",
               "write /dev/null x", "nest 30", "stat deeper"},
              {"--repeat", "2"}) == exits({0, 0, 0, 0, 0, 0, 0, ENOENT}));
    CHECK_FALSE(contains(said, "contained"));
    CHECK(files_in(work.path()).empty());
  }
}

TEST_CASE_FIXTURE(Deeds, "a new file elsewhere is the run's own, and the user is told") {
  const std::string path = outside / "new";
  CHECK(run({"create " + path + " x\nread " + path, "tmpfile"}, {"--repeat", "2"}) ==
        exits({0, 0}));
  CHECK_FALSE(fs::exists(path));
  CHECK(contains(said, "--allow-write '" + outside.path().native() + "' makes it real"));
}

TEST_CASE_FIXTURE(Deeds, "--allow-write makes changes real, in that folder alone") {
  const std::string other = own.write("other", "alive");
  for (const std::string& each : all_doers) {
    doer = each;
    CAPTURE(doer);
    const std::string made = outside / doer;
    CHECK(run({"write " + canary + " " + doer, "create " + made + " x", "write " + other + " x"},
              {"--allow-write", outside.path()}) == exits({0, 0, EACCES}));
    CHECK(contents_of(canary) == doer);
    CHECK(contents_of(made) == "x");
    CHECK(run({"create " + doer + " x"}, {"--allow-write", "."}) == exits({0}));
    CHECK(fs::exists(work / doer));
  }
  const Finished missing = run_command({program("braid"), "run", "-i", canary, "--allow-write",
                                        outside / "missing", "--", target("deeds"), "@@"});
  CHECK(missing.status == 2);
  CHECK(contains(missing.err, "create the folder"));
}

TEST_CASE_FIXTURE(Deeds, "the scratch directory returns to its state at the snapshot") {
  const Words scripts = {
      "append log more", "read log", "unlink log", "read log", "unlink log\nmkdir log\nfork 1",
      "read log"};
  for (const std::string mode : {"auto", "fork"}) {
    run(scripts, {"--env", "LOG=log", "--show-output", "--executor-mode", mode});
    std::size_t reads = 0;
    for (std::size_t at = 0; (at = said.find("[started] read", at + 1)) != std::string::npos;)
      ++reads;
    CHECK_MESSAGE(reads == 3, said);
    CHECK(fs::is_empty(work.path()));
  }
}

TEST_CASE_FIXTURE(Deeds, "a run that removes its working directory spoils no other") {
  for (const std::string mode : {"auto", "fork"}) {
    CHECK(run({"rmdir ../lodge", "write a x", "to-tmp\nrmdir lodge", "write a x"},
              {"--env", "LODGE=1", "--executor-mode", mode}) == exits({0, 0, 0, 0}));
  }
  doer = "deeds_afl";
  const std::string name = work.path().filename();
  CHECK(run({"rename ../" + name + " ../moved-" + name, "write a x"}) == exits({0, 0}));
}

TEST_CASE_FIXTURE(Deeds, "the folder that holds a run's changes is no way to the real files") {
  CHECK(run({"write a x\nto-tmp\nstat ../.ov", "write a x\nto-tmp\nchdir ../.ov/tmp"}) ==
        exits({ENOENT, ENOENT}));
}

TEST_CASE_FIXTURE(Deeds, "an archiver can set a folder's attributes, and a copy keeps its age") {
  work.write("folder/old", "kept");
  REQUIRE(run_command({"touch", "-d", "@1000000", work / "folder/old"}).status == 0);
  const std::string before = listing_of(work.path());
  CHECK(run({"touch .", "chmod folder 0", "fchmod folder", "chmod folder/old 600\nage folder/old"},
            {"--show-output"}) == exits({0, 0, 0, 0}));
  CHECK_MESSAGE(contains(said, "[1000000]"), said);
  CHECK(listing_of(work.path()) == before);
}

TEST_CASE_FIXTURE(Deeds, "extended attributes are read as natively") {
  const std::string script = "read-tag " + canary;
  const int native = run_command({target("deeds"), own.write("script", script)}).status;
  CHECK(run({script}) == exits({native}));
}

TEST_CASE_FIXTURE(Deeds, "folders nested beyond the longest path are removed") {
  doer = "deeds_afl";
  CHECK(run({"to-tmp\nnest 3000", "to-tmp\nstat deeper"}) == exits({0, ENOENT}));
  CHECK(std::distance(fs::directory_iterator(own.path()), {}) == 1);
}

std::string random_script(std::mt19937& random) {
  const auto pick = [&](const Words& words) { return words[random() % words.size()]; };
  const auto path = [&] {
    return pick({"", "", "", "./", "real/", "real/../", "a/", "b/", "a/../", "to-real/"}) +
           pick({"a", "b", "old", "other", "to-old", "dangling", "real", "inner"});
  };
  std::string script;
  for (int step = 0; step < 60; ++step) {
    const std::string verb =
        pick({"write", "append", "create", "patch", "read", "read", "stat", "stat", "unlink",
              "mkdir", "rmdir", "rename", "link", "symlink", "truncate"});
    const std::string first = verb == "symlink" ? pick({"a", "b", "old", "b/old"}) : path();
    script.append(verb).append(" ").append(first).append(" ").append(path()).append("\n");
  }
  return script + "chmod old 640\nstat old\nmkdir c\nchdir c\nwhere\nread ../old\nwrite ../d x\n";
}

TEST_CASE_FIXTURE(Deeds, "random changes to the launch directory go as they would natively") {
  const auto furnish = [&] {
    for (const auto& each : fs::directory_iterator(work.path())) fs::remove_all(each);
    for (const std::string name : {"old", "other", "real/old", "real/inner/a"})
      work.write(name, name);
    fs::create_symlink("old", work / "to-old");
    fs::create_symlink("a", work / "dangling");
    fs::create_symlink(work / "real", work / "to-real");
  };
  std::mt19937 random(1);
  Words scripts;
  Words native;
  for (int each = 0; each < 200; ++each) {
    furnish();
    const std::string file = own.write("script", scripts.emplace_back(random_script(random)));
    native.push_back(run_command({target("deeds"), file}, work.path()).out);
  }
  furnish();
  const std::string before = listing_of(work.path());
  for (const std::string each : {"deeds", "deeds_arm", "deeds_mips"}) {
    doer = each;
    CAPTURE(doer);
    run(scripts, {"--show-output"});
    CHECK(listing_of(work.path()) == before);
    for (std::size_t notice = 0; (notice = said.find("contained: ")) != std::string::npos;) {
      said.erase(notice, said.find('\n', notice) + 1 - notice);
    }
    for (const std::string& expected : native) {
      // Up to the first difference.
      const auto same = std::ranges::mismatch(expected, said).in1 - expected.begin();
      const std::size_t end = std::min(static_cast<std::size_t>(same) + 2, expected.size());
      REQUIRE(said.substr(0, end) == expected.substr(0, end));
      said.erase(0, expected.size());
    }
  }
}

}  // namespace
}  // namespace braid::test
