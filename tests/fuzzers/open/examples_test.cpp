// Each published idea gets past its obstacle, and the same fuzzer without it does not.
#include "open_campaign.hpp"

namespace braid::test {
namespace {

struct Idea : OpenCampaign {
  static Words obstacle(const std::string& name) {
    return {program("examples/obstacles"), name, "@@"};
  }

  void try_on(const std::string& name, int execs, const Words& flags) {
    fuzz(flags + Words{"--execs", std::to_string(execs), "--"} + obstacle(name));
  }

  bool passes(const std::string& name, int execs, const Words& flags) {
    try_on(name, execs, flags + Words{"--until-crash"});
    return has_aborted(obstacle(name));
  }

  void use(const std::string& example) { fuzzer = {program("examples/" + example)}; }
  Words zeros(std::size_t size) { return {"-i", dir.write("zeros", std::string(size, '\0'))}; }
};

TEST_CASE_FIXTURE(Idea, "FairFuzz spells a long header") {
  use("fairfuzz");
  CHECK(passes("header", 300'000, zeros(64)));
  CHECK_FALSE(passes("header", 300'000, zeros(64) + Words{"--disable", "rare-first"}));
}

TEST_CASE_FIXTURE(Idea, "MOpt moves its weight to the mutators that find") {
  use("mopt");
  const auto share_of_finders = [&](const Words& flags) {
    try_on("lengths", 20'000, Words{"--mopt-period", "200"} + flags);
    double finders = 0;
    double all = 0;
    const nlohmann::json parts = stats()["parts"];
    for (const nlohmann::json& part : parts) all += part.value("uses", 0.0);
    for (const char* name : {"clone-block", "insert-run", "splice-insert", "delete-block"}) {
      finders += parts[name]["uses"].get<double>();
    }
    return finders / all;
  };
  CHECK(share_of_finders({}) > 1.3 * share_of_finders({"--disable", "mopt"}));
}

TEST_CASE_FIXTURE(Idea, "IJON walks a maze") {
  use("ijon");
  const Words flags = zeros(64) + Words{"--at", "step", "--state", "x", "--state", "y"};
  CHECK(passes("maze", 300'000, flags));
  CHECK_FALSE(passes("maze", 300'000, flags + Words{"--disable", "states"}));
}

TEST_CASE_FIXTURE(Idea, "a directed scheduler reaches its function first") {
  use("directed");
  const Words flags = zeros(16) + Words{"--towards", "patched", "--max-len", "16"};
  CHECK(passes("menu", 300'000, flags));
  CHECK_FALSE(passes("menu", stats()["execs"], flags + Words{"--disable", "directed"}));
  CHECK(attempt(Words{"--towards", "absent", "--"} + obstacle("menu")).status == 2);
  CHECK(said("give --towards a function"));
}

TEST_CASE_FIXTURE(Idea, "a hook skips a signature check") {
  use("skip_check");
  const Words flags = zeros(4) + Words{"--skip", "verify", "--result", "1", "--until-crash"};
  try_on("signed", 100'000, flags);
  REQUIRE(saved("crashes").size() == 1);
  CHECK(saved("crashes")[0].starts_with("\x72\x97"));
  try_on("signed", 100'000, flags + Words{"--disable", "skip-check"});
  CHECK(saved("crashes").empty());
}

TEST_CASE_FIXTURE(Idea, "a difference is found, named, triaged and minimised as such") {
  use("differential");
  const std::string obstacles = program("examples/obstacles");
  const Words flags = {"-i", dir.write("seed", "1017; and some more"), "--against",
                       obstacles + " any-base @@"};
  try_on("decimal", 20'000, flags + Words{"--disable", "differs"});
  CHECK(saved("crashes").empty());
  try_on("decimal", 20'000, flags + Words{"--until-crash"});
  REQUIRE(saved("crashes").size() == 1);
  CHECK(saved("crashes")[0].starts_with('0'));
  const std::string finding = files_in(results() / "crashes")[0];
  CHECK(contains(finding, ",by:differs"));

  resume({"--execs", "10"});  // It keeps --against.
  const Finished triage = run_command({program("braid"), "triage", "--json", dir / "out"});
  REQUIRE_MESSAGE(triage.status == 0, triage.err);
  const nlohmann::json group = nlohmann::json::parse(triage.out)["groups"].at(0);
  CHECK(group["oracle"] == "differs");
  CHECK(contains(group["reason"].get<std::string>(), "and the reference"));

  const Finished tmin =
      run_command(Words{program("braid"), "tmin", "-i", finding, "-o", dir / "small", "--"} +
                  obstacle("decimal"));
  REQUIRE_MESSAGE(tmin.status == 0, tmin.err);
  CHECK(contents_of(dir / "small").size() <= 4);
  attempt(flags + Words{"--judge", dir / "small", "--judge", dir / "seed", "--"} +
          obstacle("decimal"));
  CHECK(contains(last.out, "small: oracle differs: "));
  CHECK(last.out.ends_with("seed: none\n"));
}

TEST_CASE_FIXTURE(Idea, "braid ablate switches an oracle, and counts its findings") {
  const nlohmann::json flags = Words{"--against", obstacle("")[0] + " any-base @@"};
  const std::string variant = "[[variant]]\nfuzzer = '" + program("examples/differential") +
                              "'\nflags = " + flags.dump() + "\n";
  const std::string study = "execs = 200\ntrials = 1\n[[target]]\ncommand = " +
                            nlohmann::json(obstacle("decimal")).dump() + "\nseeds = '" +
                            dir.write("seed", "010;") + "'\n" + variant + "name = 'on'\n" +
                            variant + "name = 'off'\ndisable = ['differs']\n";
  const Finished ablate = run_command(
      {program("braid"), "ablate", dir.write("study.toml", study), "-o", dir / "results"});
  REQUIRE_MESSAGE(ablate.status == 0, ablate.err);
  CHECK(contains(ablate.out, "1 of 1"));
  CHECK(contains(ablate.out, "0 of 1"));
}

TEST_CASE_FIXTURE(Idea, "each seed that shows a difference is a finding, and none is flaky") {
  use("differential");
  for (const char* seed : {"010;", "011;", "012;"}) dir.write(std::string("seeds/") + seed, seed);
  try_on("decimal", 10, {"-i", dir / "seeds", "--against", obstacle("")[0] + " any-base @@"});
  CHECK(saved("crashes").size() == 3);
  CHECK(saved("flaky").empty());
}

TEST_CASE_FIXTURE(Idea, "a reference that hangs is a finding, and is waited for only once") {
  use("differential");
  const std::string reference = target("open/stuck") + " -";
  try_on("decimal", 100, zeros(4) + Words{"--timeout", "300", "--against", reference});
  CHECK(saved("crashes").size() == 1);
}

}  // namespace
}  // namespace braid::test
