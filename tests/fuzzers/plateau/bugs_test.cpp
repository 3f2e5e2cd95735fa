// Bugs in code that has been reached, and heap errors that do not crash.
#include <array>
#include <span>

#include <nlohmann/json.hpp>

#include "campaign.hpp"

namespace braid::test {
namespace {

using nlohmann::json;

constexpr int budget = 20'000;

Words quiet_bug(const std::string& name) { return {target("plateau/quiet_bugs"), name}; }

TEST_CASE_FIXTURE(Plateau, "the solver finds each kind of bug, and coverage alone finds none") {
  for (const char* name :
       {"divisor", "quotient", "wrap", "length", "index", "truncation", "sign"}) {
    CAPTURE(std::string(name));
    command = quiet_bug(name);
    CHECK(finds(budget));
    CHECK_FALSE(finds(budget, "bugs,addresses,push-extremes,check-mutants"));
  }
}

TEST_CASE_FIXTURE(Plateau, "a field is pushed to its bound without the tracer") {
  command = quiet_bug("bound");
  seed = {0x39, 0x30, 0, 0, 5, 0, 0, 0};
  CHECK(finds(budget, "tracer,solver,check-mutants"));
  CHECK_FALSE(finds(budget, "tracer,solver,check-mutants,push-extremes"));
}

TEST_CASE_FIXTURE(Plateau, "mutants are checked too, for an overflow that nothing aims at") {
  command = quiet_bug("unchecked");
  CHECK(finds(budget, "tracer,solver,push-extremes"));
  CHECK_FALSE(finds(budget, "tracer,solver,push-extremes,check-mutants"));
}

TEST_CASE_FIXTURE(Plateau, "a suspect keeps its repaired checksum") {
  std::array<std::uint32_t, 6> words = {12345, 5, 6, 7, 8};
  for (const std::uint32_t word : std::span(words).first(5)) {
    words[5] = (words[5] ^ word) * 0x01000193U;
  }
  command = quiet_bug("sealed");
  seed.assign(reinterpret_cast<const char*>(words.data()), sizeof words);
  CHECK(finds(budget, "push-extremes,check-mutants"));
}

TEST_CASE_FIXTURE(Plateau, "a suspect is post-processed once") {
  const std::filesystem::path module = dir.write("once.py", R"(
def init(seed): pass
def deinit(): pass
def post_process(buf): return bytearray() if buf.endswith(b"sealed") else buf + b"sealed"
)");
  fuzzer = Words{"env", "AFL_PYTHON_MODULE=once", "PYTHONPATH=" + module.parent_path().native()} +
           fuzzer;
  command = quiet_bug("bound");
  seed = {0x39, 0x30, 0, 0, 5, 0, 0, 0};
  CHECK(finds(budget, "tracer,solver,check-mutants"));
}

TEST_CASE_FIXTURE(Plateau,
                  "a silent heap error is marked, and every tool replays it with checking") {
  command = quiet_bug("entry");
  CHECK_FALSE(finds(budget, "check-heap"));
  REQUIRE(finds(budget));
  const std::string file = crashes().front();
  CHECK(contains(file, ",check:heap,"));
  CHECK(native_ending(command, contents_of(file)) == "exit 0");

  const Finished run =
      run_command({program("braid"), "run", "--json", "--fail-on-findings", "-i", file});
  CHECK(run.status == 3);
  CHECK(json::parse(run.out)["inputs"][0]["check_heap"] == true);

  const Finished judged = run_command(fuzzer + Words{"--judge", file, "--"} + command);
  CHECK(judged.out.ends_with(" with --check-heap\n"));

  const Finished triage = run_command({program("braid"), "triage", "--json", dir / "out"});
  const json groups = json::parse(triage.out)["groups"];
  REQUIRE(groups.size() == 1);
  CHECK(contains(groups.dump(), "heap overflow (read)"));
  CHECK(contains(groups.dump(), "--check-heap"));
  const Words known = {"--fail-on-findings", "--known", dir.write("known.json", triage.out)};
  CHECK(run_command(Words{program("braid"), "run", "-i", dir / "out"} + known).status == 0);

  const Finished tmin = run_command({program("braid"), "tmin", "-i", file, "-o", dir / "small"});
  CHECK_MESSAGE(contains(tmin.err, "heap overflow (read)"), tmin.err);
  CHECK(contents_of(dir / "small").ends_with("\x0d\xf0\x0d\x60"));

  const Words cmin = {program("braid"), "cmin", "-C", "-i", dir / "out/default/crashes"};
  CHECK(run_command(cmin + Words{"-o", dir / "few"}).status == 0);
  CHECK(files_in(dir / "few").size() == 1);

  // A later session knows the finding, and does not save it again.
  resume(Words{"--execs", "5000"} + known);
  CHECK(crashes().size() == 1);
  CHECK(run_command(fuzzer + Words{"--no-affinity", "-o", dir / "out", "--execs", "100",
                                   "--fail-on-findings"})
            .status == 3);
}

TEST_CASE_FIXTURE(Plateau, "a run's first heap error hides no later one, from any tool") {
  command = quiet_bug("hidden");
  resume({"--execs", "20000"});
  const auto files = crashes();
  const auto later = std::ranges::find_if(
      files, [](const auto& file) { return contains(file.native(), ",check:heap,passed:1,"); });
  REQUIRE(later != files.end());

  const Finished triage = run_command({program("braid"), "triage", "--json", dir / "out"});
  const json groups = json::parse(triage.out)["groups"];
  CHECK(groups.size() == 2);
  CHECK(contains(groups.dump(), "--pass-heap-errors 1"));

  const Finished tmin = run_command({program("braid"), "tmin", "-i", *later, "-o", dir / "small"});
  CHECK_MESSAGE(contains(tmin.err, "heap overflow (write)"), tmin.err);
  const Words run = {program("braid"), "run", "--fail-on-findings", "-i", dir / "small"};
  CHECK(run_command(run + Words{"--pass-heap-errors", "1", "--"} + command).status == 3);
  CHECK(run_command(run + Words{"--pass-heap-errors", "2", "--"} + command).status == 0);

  // As if an earlier error had been mended since the input was saved.
  const auto older =
      dir.write("id:000000,sig:11,check:heap,passed:2,op:havoc", contents_of(*later));
  const Finished again = run_command(
      Words{program("braid"), "tmin", "-i", older, "-o", dir / "again", "--"} + command);
  CHECK_MESSAGE(contains(again.err, "heap overflow (write)"), again.err);

  resume({"--execs", "5000"});
  CHECK(crashes().size() == files.size());
}

TEST_CASE_FIXTURE(Plateau, "a silent heap error that waits in the spool is saved by a resumption") {
  command = quiet_bug("entry");
  REQUIRE_FALSE(finds(10));
  dir.write("out/default/spool/id:000000,sig:06,check:heap,time:1,execs:9,op:check-heap",
            "1234\x0d\xf0\x0d\x60");
  resume({"--execs", "10", "--disable", "input-to-state"});
  REQUIRE(crashes().size() == 1);
  CHECK(contains(crashes().front().native(), ",check:heap,time:1,"));
}

TEST_CASE_FIXTURE(Plateau, "generated code may read past a block with a vector") {
  command = quiet_bug("generated");
  CHECK_FALSE(finds(1000));
  CHECK(json::parse(contents_of(dir / "out/default/stats.json"))["parts"]["check-heap"]["entries"] >
        0);
}

TEST_CASE_FIXTURE(Plateau, "checking takes at most a tenth of the work") {
  command = quiet_bug("divisor");
  resume({"--execs", "100000", "--disable", "bugs"});
  const json parts = json::parse(contents_of(dir / "out/default/stats.json"))["parts"];
  const auto cost_of = [](const json& part) {
    return part.value("work", 0.0) + 1000 * part.value("execs", 0.0);
  };
  double all = 0;
  for (const json& part : parts) all += part.contains("seconds") ? cost_of(part) : 0;
  CHECK(cost_of(parts["check-heap"]) / all > 0.05);
  CHECK(cost_of(parts["check-heap"]) / all < 0.101);
}

TEST_CASE_FIXTURE(Plateau, "the heap of a static program is checked if it has symbols") {
  command = {target("plateau/quiet_bugs_static"), "entry"};
  REQUIRE(finds(budget));
  CHECK(contents_of(crashes().front()).substr(4, 4) == "\x0d\xf0\x0d\x60");

  command = {target("plateau/quiet_bugs_stripped"), "entry"};
  std::filesystem::remove_all(dir / "out");
  CHECK(contains(resume({"--execs", "2000"}), "heap errors count only if they crash, because"));
  CHECK(crashes().empty());
}

}  // namespace
}  // namespace braid::test
