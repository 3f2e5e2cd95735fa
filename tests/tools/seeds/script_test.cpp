// Targets that are scripts, and the shells that wrap a parser.
#include <set>

#include "seeded.hpp"

namespace braid::test {
namespace {

namespace fs = std::filesystem;

struct Scripts : Seeded {
  std::string script(const std::string& name, const std::string& text) const {
    std::string path = dir.write(name, text);
    fs::permissions(path, fs::perms::owner_all);
    return path;
  }

  // The modules in which the seeds take edges.
  [[nodiscard]] std::set<std::string> covered(const Words& words) const {
    const nlohmann::json found =
        json_of(Words{"check", "--json", "--time", "0", "-i", "seeds"} + words);
    std::set<std::string> names;
    for (const nlohmann::json& module : found["modules"]) {
      if (module["edges"] > 0) names.insert(module["name"].get<std::string>());
    }
    return names;
  }

  std::string parser = target("waiter");
};

TEST_CASE_FIXTURE(Scripts, "an interpreter gets the arguments that Linux would give it") {
  script("inner", "#! /bin/sh  -e \nread line; echo \"$0\" \"$#\" \"$@\"\n");
  script("outer", "#!./inner one  two\n");
  const std::string native = run_command({"sh", "-c", "echo | ./outer three"}, dir.path()).out;
  CHECK(native == "./inner 3 one  two ./outer three\n");
  const std::string input = dir.write("input", "\n");
  CHECK(braid({"run", "--show-output", "-i", input, "--", "./outer", "three"})
            .out.starts_with(native));
}

TEST_CASE_FIXTURE(Scripts, "a script's crash is saved, repeats natively, and survives a resume") {
  script("wrapper", "#!/usr/bin/env sh\nexec " + parser + " \"$1\"\n");
  seed("ec");
  fuzz({"--", "./wrapper", "@@"});
  CHECK(saved("crashes") == "c");
  const nlohmann::json group = json_of({"triage", "out", "--json"})["groups"].at(0);
  CHECK(group["repeats_natively"] == true);
  CHECK(run_command({"sh", "-c", group["command"].get<std::string>() + "; echo $?"}, "/").out ==
        "139\n");
  CHECK(contains(run_command({"sh", "-c", group["emulator_command"]}, "/").out, "crash SIGSEGV"));
  CHECK(contains(run_command({program("braid"), "run", "-i", dir / "out"}, "/").out,
                 "crash SIGSEGV"));

  CHECK(!contains(fuzz({}).err, "has changed"));
  script("wrapper", "#!/bin/sh\nexec " + parser + " \"$1\"\n");
  CHECK(contains(fuzz({}).err, "has changed"));
}

TEST_CASE_FIXTURE(Scripts, "a script's interpreter comes from --sysroot") {
  fs::create_directories(dir / "root/etc");
  script("root/bin/tool", "#!/bin/parser\n");
  seed("ec");
  const Words words = {"--sysroot", "root", "--", "tool", "@@"};
  CHECK(contains(attempt(fuzz_words("1") + words).err, "'/bin/parser', which is not in"));
  fs::copy_file(target("waiter_aarch64"), dir / "root/bin/parser");
  fuzz(words);
  CHECK(saved("crashes") == "c");
}

TEST_CASE_FIXTURE(Scripts, "a script that cannot run is refused, with the reason") {
  seed("e");
  for (const auto& [text, reason] :
       {std::pair{"#!/no/such\n", "'/no/such', which is missing"},
        {"#!/usr/bin/env no-such\n", "'no-such', which is not on PATH"},
        {"#!/bin/sh\r\n", "carriage return"},
        {"#!\n", "names no interpreter"},
        {"#!/etc/passwd\n", "not an executable"},
        {"#!./broken\n", "never lead to a binary"}}) {
    const Finished finished = attempt(fuzz_words("1") + Words{"--", script("broken", text), "@@"});
    CHECK(finished.status == 2);
    CHECK_MESSAGE(contains(finished.err, reason), finished.err);
  }
}

TEST_CASE_FIXTURE(Scripts, "a shell is covered only if it is what parses the input") {
  using Names = std::set<std::string>;
  const std::string shell = fs::canonical("/bin/sh").filename();
  seed("e");
  const std::string wrapper = script("wrapper", "#!/bin/sh\n" + parser + " \"$1\"\nexit 0\n");
  CHECK(covered({"--", wrapper, "@@"}) == Names{"waiter"});
  CHECK(covered({"--", "env", "sh", "-c", parser + " @@; true"}) == Names{"waiter"});
  CHECK(covered({"--cover", shell, "--", wrapper, "@@"}) == Names{shell});
  CHECK(covered({"--", script("own", "#!/bin/sh\nread line < \"$1\"\n"), "@@"}) == Names{shell});
  CHECK(covered({"--", script("interpreted", "#!" + parser + "\n"), "@@"}) == Names{"waiter"});

  dir.write("seeds/0", "even so\n");
  for (const std::string reading : {"read line < $1", "line=$(cat $1)", "cat $1 | read line"}) {
    CAPTURE(reading);
    const std::string both = script("both", "#!/bin/sh\n" + parser + " $1\n" + reading + "\n");
    CHECK(covered({"--", both, "@@"}).contains(shell));
  }
  const std::string named = script("named", "#!/bin/sh\nname=$(echo $1)\n" + parser + " $name\n");
  CHECK(covered({"--", named, "@@"}) == Names{"waiter"});
  const std::string piped = script("piped", "#!/bin/sh\nread line\n" + parser + " /dev/null\n");
  CHECK(covered({"--", piped}).contains(shell));

  dir.write("seeds/0", parser + " /dev/null; true\n");
  CHECK(covered({"--", "sh", "@@"}) == Names{shell, "waiter"});
}

}  // namespace
}  // namespace braid::test
