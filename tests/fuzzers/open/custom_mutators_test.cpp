// The custom mutators of AFL++, in C and in Python.
#include "open_campaign.hpp"

namespace braid::test {
namespace {

const Words in_c = {"AFL_CUSTOM_MUTATOR_LIBRARY=" + target("open/sealer.so")};
const Words in_python = {"AFL_PYTHON_MODULE=sealer", "PYTHONDONTWRITEBYTECODE=1",
                         "PYTHONPATH=" BRAID_SOURCE_DIR "/tests/fuzzers/open/targets"};

struct Custom : OpenCampaign {
  std::string refusal(const Words& variables) {
    std::filesystem::remove_all(dir / "out");
    CHECK(attempt(campaign, variables).status == 2);
    return last.err;
  }

  Words sealed = {target("open/sealed"), "@@"};
  Words campaign =
      Words{"-i", dir.write("seed", "alpha" + std::string(50, '-')), "--execs", "3000", "--"} +
      sealed;
};

TEST_CASE_FIXTURE(Custom, "a custom mutator mutates, trims and post-processes") {
  for (const Words& variables : {in_c, in_python}) {
    CAPTURE(variables[0]);
    fuzz(campaign, variables + Words{"AFL_CUSTOM_MUTATOR_ONLY=1"});
    CHECK(has_aborted(sealed));
    CHECK(said("the sealer has ended"));
    const Words queue = saved("queue");
    CHECK(queue.at(0).starts_with("alpha"));
    CHECK(queue.at(0).size() == 40 + 8);
    for (const std::string& entry : queue) CHECK(native_ending(sealed, entry) != "exit 1");

    // What has been sealed is not sealed again.
    resume(campaign, variables);
    CHECK(saved("queue").at(0) == queue.at(0));
    for (const std::string& entry : saved("queue")) CHECK(native_ending(sealed, entry) != "exit 1");
  }
}

TEST_CASE_FIXTURE(Custom, "an entry that has come without its form is not sealed again or spoilt") {
  fuzz(campaign, in_c + Words{"AFL_DISABLE_TRIM=1"});
  const Words before = saved("queue");
  for (const auto& file : files_in(results() / "forms")) std::filesystem::remove(file);
  for (const char* file : {"state", "journal"}) std::filesystem::remove(results() / file);
  resume(campaign, in_c);
  CHECK(saved("queue").at(0).starts_with("alpha"));
  for (const std::string& entry : saved("queue")) CHECK(native_ending(sealed, entry) != "exit 1");
  CHECK(saved("queue").size() >= before.size());
}

TEST_CASE_FIXTURE(Custom, "a custom mutator that cannot work is refused, with its cause") {
  CHECK(contains(refusal({"AFL_CUSTOM_MUTATOR_LIBRARY=/no/such.so"}), "/no/such.so"));
  CHECK(contains(refusal({"AFL_CUSTOM_MUTATOR_LIBRARY=libm.so.6"}), "afl_custom_init"));
  CHECK(contains(refusal({"AFL_PYTHON_MODULE=no_such_module"}), "no_such_module"));
  dir.write("idle.py", "def init(seed): pass\n");
  CHECK(contains(refusal({"AFL_PYTHON_MODULE=idle", "PYTHONPATH=."}), "does nothing"));
  dir.write("faulty.py", "def fuzz(buf, other, max_size): return 1 / 0\n");
  CHECK(attempt(campaign, {"AFL_PYTHON_MODULE=faulty", "PYTHONPATH=."}).status == 1);
  CHECK(said("ZeroDivisionError"));
  CHECK_FALSE(saved("queue").empty());
}

TEST_CASE("Python is not loaded unless it is asked for") {
  CHECK_FALSE(contains(run_command({"ldd", program("braid")}).out, "python"));
}

}  // namespace
}  // namespace braid::test
