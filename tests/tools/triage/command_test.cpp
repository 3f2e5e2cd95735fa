// `braid triage`, and campaigns that count groups, as a user runs them.
#include <csignal>
#include <set>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include <braid/base/messages.hpp>

#include "support/targets.hpp"

namespace braid::test {
namespace {

using nlohmann::json;

std::string built(const std::string& name) { return target("triage/" + name); }

// `words` ends with "--" and the target.
void fuzz(const TempDir& dir, std::string_view seed, int execs, const Words& words) {
  const Finished campaign = run_command(
      Words{program("braid"), "fuzz", "-i", dir.write("seed", seed), "-o", "out", "--no-affinity",
            "--seed", "1", "--timeout", "20000", "--execs", std::to_string(execs)} +
          words,
      dir.path());
  INFO(campaign.err);
  REQUIRE(campaign.status == 0);
}

json triage(const TempDir& dir) {
  const Finished finished = run_command({program("braid"), "triage", dir / "out", "--json"});
  INFO(finished.err);
  REQUIRE(finished.status == 0);
  return json::parse(finished.out);
}

std::multiset<std::string> values_of(const json& groups, const char* key) {
  std::multiset<std::string> values;
  for (const json& group : groups) values.insert(group[key].get<std::string>());
  return values;
}

Finished paste(const json& command) { return run_command({"sh", "-c", command}, "/"); }

const std::multiset<std::string> five_kinds = {"abort", "division", "read", "stack overflow",
                                               "write"};

void add_five_bugs(const TempDir& dir) {
  for (int number = 0; const std::string path : {"", "(", "[+\2", "([(*\3", "+\1<\x21[)("}) {
    for (const std::string bug : {"S", "M", "/", "*\4+\3?", "N"}) {
      dir.write("out/default/crashes/added" + std::to_string(number++), path + bug);
    }
  }
}

TEST_CASE("five bugs along many paths are five groups, in the campaign and in triage") {
  const TempDir dir;
  fuzz(dir, "+\1(*\3)[<\2]", 15'000, {"--disable", "text", "--", built("x86_64/five_bugs"), "@@"});
  const json stats = json::parse(contents_of(dir / "out/default/stats.json"));
  const json found = triage(dir);
  CHECK(values_of(found["groups"], "kind") == five_kinds);
  CHECK(values_of(found["groups"], "id") ==
        stats["crash_groups"].get<std::multiset<std::string>>());
  CHECK(files_in(dir / "out/default/crashes").size() > 10);
  CHECK(found["unrepeated"].empty());
  for (const json& group : found["groups"]) {
    CHECK(group["location"].get<std::string>().starts_with("five_bugs+0x"));
    CHECK(group["function"].is_null());
    CHECK(group["instruction"].is_string());
    CHECK(group["repeats_natively"] == true);
    for (const json& input : group["inputs"]) {
      CHECK(contents_of(input.get<std::string>()).size() >= group["input_size"]);
    }
    const int status = paste(group["command"]).status;
    CHECK((status == 128 + group["signal"].get<int>() || -status == group["signal"]));
  }
}

TEST_CASE("symbols give functions and lines, and a crash that is gone is listed") {
  const TempDir dir;
  fuzz(dir, "+", 1, {"--", built("x86_64/five_bugs.full")});
  add_five_bugs(dir);
  dir.write("out/default/crashes/gone\x1b[2J", "+");
  const json found = triage(dir);
  CHECK(values_of(found["groups"], "function") ==
        std::multiset<std::string>{"check", "divide", "measure", "nest", "store"});
  REQUIRE(found["unrepeated"].size() == 1);
  CHECK(found["unrepeated"][0]["ending"] == "exit 0");

  const std::string text = run_command({program("braid"), "triage", "out"}, dir.path()).out;
  CHECK(contains(text,
                 "in divide at " BRAID_SOURCE_DIR "/tests/tools/triage/targets/five_bugs.c:20"));
  CHECK(contains(text, "25 crashing inputs in 5 groups, and 1 that did not crash again"));
  CHECK_FALSE(contains(text, "\x1b"));
}

TEST_CASE("campaigns on another CPU's program, and through a fork server, are triaged too") {
  for (const std::string build : {"thumb", "afl"}) {
    INFO(build);
    const TempDir dir;
    fuzz(dir, "+", 1, {"--", built(build + "/five_bugs"), "@@"});
    add_five_bugs(dir);
    const json groups = triage(dir)["groups"];
    CHECK(values_of(groups, "kind") == five_kinds);
    CHECK(groups[0]["repeats_natively"].is_null() == (build == "thumb"));
    CHECK(contains(paste(groups[0]["emulator_command"]).out, "crash SIG"));
  }
}

TEST_CASE("a pasted command rebuilds the target's surroundings, and keeps the input") {
  const std::string odd = "a 'b' \"$(c)\" `d` \\ \x1b\xff\n*";
  const std::vector<std::pair<Words, Words>> cases = {
      {{}, {"-"}},
      {{"--env", "ODD=" + odd, "--argv0", "it's"}, {"env:ODD=" + odd, "name:it's", "in=@@"}},
      {{"--cwd", "some where"}, {"has:marker", "remove", "in=@@"}},
      {{"--extension", "x y"}, {"suffix:.x y", "in=@@"}},
      {{"--file", "fixed $name"}, {"in=fixed $name"}},
      {{"--fuzz-args", "4"}, {}}};
  for (const auto& [flags, arguments] : cases) {
    const TempDir dir;
    dir.write("some where/marker", "");
    fuzz(dir, "quiet", 1, flags + Words{"--", built("x86_64/surroundings")} + arguments);
    const std::string input = dir.write("out/default/crashes/" + odd, "!loud");
    const json group = triage(dir)["groups"].at(0);
    INFO(group["command"].dump(), group["emulator_command"].dump());
    CHECK(contains(paste(group["emulator_command"]).out, "crash SIGSEGV"));
    if (!arguments.empty()) {
      const int status = paste(group["command"]).status;
      CHECK((status == 128 + SIGSEGV || status == -SIGSEGV));
    }
    CHECK(contents_of(input) == "!loud");
  }
}

TEST_CASE("fuzzing with --check-heap finds an overflow by one byte, and a use after free") {
  const TempDir dir;
  fuzz(dir, std::string(32, '\0'), 8000, {"--check-heap", "--", built("x86_64/records")});
  const json groups = triage(dir)["groups"];
  CHECK(values_of(groups, "kind") ==
        std::multiset<std::string>{"heap overflow (write)", "use after free (read)"});
  for (const json& group : groups) {
    CHECK(group["block"]["size"] == 16);
    CHECK(group["block"]["allocated"][0]["module"] == "records");
    CHECK(group["repeats_natively"] == false);
    CHECK(contains(paste(group["command"]).out, "crash SIGSEGV"));
  }
  CHECK(contains(run_command({program("braid"), "triage", dir / "out"}).out,
                 "0 bytes after a block of 16 bytes"));
}

TEST_CASE("a sanitizer's reports are grouped by the program's own frames") {
  const TempDir dir;
  fuzz(dir, "quiet", 1, {"--", built("afl/records.full")});
  dir.write("out/default/crashes/overflow", "REC1\20");
  dir.write("out/default/crashes/freed", "REC1\4DF");
  const json groups = triage(dir)["groups"];
  CHECK(values_of(groups, "function") == std::multiset<std::string>{"first_letter", "set_name"});
  for (const json& group : groups) CHECK(group["repeats_natively"] == true);
}

TEST_CASE("the tracer and its string models work beside the checked heap, on every CPU") {
  for (const std::string cpu : {"x86_64", "i386", "thumb", "arm", "aarch64", "mips", "mips16"}) {
    INFO(cpu);
    const TempDir dir;
    const Finished traced = run_command(
        {program("braid"), "trace", "-i", dir.write("in", "REC1\4xF.name"), "--check-heap",
         "--check", "--json", "--timeout", "20000", "--", built(cpu + "/records")});
    const json result = json::parse(traced.out);
    CHECK(result["queries"] >= 4);
    CHECK(result["mismatches"] == 0);
  }
}

TEST_CASE("a campaign without crashes says so, and a folder without a campaign is bad usage") {
  const TempDir dir;
  CHECK(run_command({program("braid"), "triage"}).status == 2);
  CHECK(run_command({program("braid"), "triage", dir.path()}).status == 2);
  fuzz(dir, "quiet", 1, {"--", built("x86_64/surroundings"), "-"});
  CHECK(triage(dir)["groups"] == json::array());
  CHECK(run_command({program("braid"), "triage", dir / "out"}).out ==
        "The campaign has no crashes.\n");
}

std::string conversation(const Words& lines) {
  std::vector<ByteView> views;
  for (const std::string& line : lines) views.push_back(view_of(line));
  return std::string(text_of(messages::join(views)));
}

TEST_CASE("a login, a token from the server's reply and a command are found from one message") {
  const TempDir dir;
  fuzz(dir, "hello\n", 50'000, {"--until-crash", "--", built("x86_64/session"), "tcp"});
  const json groups = triage(dir)["groups"];
  REQUIRE(groups.size() == 1);
  CHECK(groups[0]["native_ending"] == "still running");  // Its token is another one there.

  REQUIRE(run_command({program("braid"), "tmin", "-i", groups[0]["input"], "-o", dir / "small"})
              .status == 0);
  const std::string small = contents_of(dir / "small");
  const std::string token = small.substr(small.find("AUTH "), 22);
  CHECK(small == conversation({"LOGIN admin\n", token, "ERASE\n"}));
}

TEST_CASE(
    "a conversation's crash repeats natively, in triage and from the command that it prints") {
  for (const std::string mode : {"tcp", "udp", "unix", "client"}) {
    CAPTURE(mode);
    const TempDir dir;
    const Words flags = mode == "client" ? Words{"--socket", "tcp:4217"} : Words{};
    fuzz(dir, conversation({"LOGIN admin\n", "AUTH 42\n", "ERASE\n"}), 1,
         flags + Words{"--", built("x86_64/session"), mode, "42"});
    const json groups = triage(dir)["groups"];
    REQUIRE(groups.size() == 1);
    CHECK(groups[0]["native_ending"] == "SIGSEGV");
    CHECK(!contains(groups[0]["command"].get<std::string>(), program("braid")));
    CHECK(paste(groups[0]["command"]).status == 128 + SIGSEGV);
  }
}

}  // namespace
}  // namespace braid::test
