// `fuzzy-sat` on ordinary QF_BV files, and how it is stopped.
#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include "support/command.hpp"

namespace braid::test {
namespace {

const std::string declared = R"(
(set-logic QF_BV)
(declare-fun x () (_ BitVec 32))
(declare-const |a y| (_ BitVec 12))
(declare-const flag Bool)
)";

const std::string asserted = R"(
(assert (= (bvadd x #x00000005) #x12345678))
(assert (and flag (bvugt |a y| #xffe)))
)";

// To factor the product of two 32-bit primes takes Z3 hours.
const std::string factoring = R"(
(declare-const p (_ BitVec 32))
(declare-const q (_ BitVec 32))
(assert (= (bvmul ((_ zero_extend 32) p) ((_ zero_extend 32) q)) (_ bv12148002049259003549 64)))
(check-sat)
)";

struct Problem {
  Words command(const std::string& text, const Words& flags) {
    return Words{program("fuzzy-sat"), "-q", dir.write("problem.smt2", text)} + flags;
  }
  Finished solve(const std::string& text, const Words& flags = {}) {
    return run_command(command(text, flags));
  }

  TempDir dir;
};

}  // namespace

TEST_CASE_FIXTURE(Problem, "all asserts are one problem, whose model is printed as SMT-LIB") {
  for (const std::string solver : {"fuzzy", "z3", "cascade"}) {
    CAPTURE(solver);
    const Finished finished =
        solve(declared + asserted + "(check-sat)(get-model)(exit)", {"--solver", solver});
    CHECK(finished.status == 0);
    CHECK(finished.out.starts_with("sat\n(\n"));
    CHECK(contains(finished.out, "(define-fun x () (_ BitVec 32) #x12345673)"));
    CHECK(contains(finished.out, "(define-fun |a y| () (_ BitVec 12) #xfff)"));
    CHECK(contains(finished.out, "(define-fun flag () Bool true)"));
  }
  CHECK(solve(declared + asserted + "(assert (not flag))").out == "unsat\n");
}

TEST_CASE_FIXTURE(Problem, "a seed gives the variables their first values") {
  const Finished finished = solve(declared + "(assert flag)", {"-s", dir.write("seed", "abcd")});
  CHECK(contains(finished.out, "(define-fun x () (_ BitVec 32) #x64636261)"));
}

TEST_CASE_FIXTURE(Problem, "each check-sat has the asserts that are in force") {
  const Finished finished = solve(declared + R"(
      (assert flag) (push 1) (assert (not flag)) (check-sat)
      (pop 1) (check-sat) (exit) (check-sat))",
                                  {"--json"});
  const auto results = nlohmann::json::parse(finished.out)["results"];
  REQUIRE(results.size() == 2);
  CHECK(results[0]["result"] == "unsat");
  CHECK(results[1]["result"] == "sat");
}

TEST_CASE_FIXTURE(Problem, "a model has the variable that each name means at its check-sat") {
  const Finished finished = solve(R"(
      (push) (declare-const x (_ BitVec 8)) (assert (= x #x07)) (check-sat) (pop)
      (declare-const x (_ BitVec 16)) (declare-const k!0 (_ BitVec 8))
      (assert (= x (concat k!0 #x06) #x0506)) (check-sat))");
  CHECK(finished.out ==
        "sat\n(\n  (define-fun x () (_ BitVec 8) #x07)\n)\n"
        "sat\n(\n  (define-fun x () (_ BitVec 16) #x0506)\n"
        "  (define-fun k!0 () (_ BitVec 8) #x05)\n)\n");
}

TEST_CASE_FIXTURE(Problem, "a file over input bytes still needs its seed") {
  const Finished finished = solve("(declare-const k!0 (_ BitVec 8))(assert (= k!0 #x01))");
  CHECK(finished.status == 2);
  CHECK(contains(finished.err, "-s FILE"));
}

TEST_CASE_FIXTURE(Problem, "--time and Ctrl-C interrupt Z3") {
  const Words unlimited{"--solver", "z3", "--z3-timeout", "0"};
  const Finished timed = solve(factoring, unlimited + Words{"--time", "1"});
  CHECK(timed.status == 0);
  CHECK(timed.out == "unknown\n");

  const Finished interrupted = run_command(Words{"timeout", "--preserve-status", "-s", "INT", "1"} +
                                           command(factoring, unlimited));
  CHECK(interrupted.status == 1);
  CHECK(interrupted.out == "unknown\n");
}

}  // namespace braid::test
