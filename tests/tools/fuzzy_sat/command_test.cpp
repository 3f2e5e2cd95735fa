// `fuzzy-sat`, run as a user runs it.
#include "support/command.hpp"

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

namespace braid::test {
namespace {

const std::string three_queries = R"(
(declare-const k!0 (_ BitVec 8))
(declare-const k!1 (_ BitVec 8))
(assert (= (concat k!0 k!1) #x4f4b))
(assert (and (= k!0 #x21) (bvugt k!0 #x60)))
(assert (and (= k!0 #x62) (= (bvadd k!0 k!1) #xc3)))
)";

struct Session {
  Finished run(const Words& flags = {}, const std::string& queries = three_queries) {
    return run_command(Words{program("fuzzy-sat"), "-q", dir.write("q.smt2", queries), "-s",
                             dir.write("seed", "abc")} +
                       flags);
  }

  TempDir dir;
  std::string out = dir / "new/answers";
};

void check_refused(const Finished& finished, std::string_view cause) {
  INFO(finished.err);
  CHECK(finished.status == 2);
  CHECK(contains(finished.err, cause));
}

}  // namespace

TEST_CASE("each solver writes the patched seed for each query that it solves") {
  for (const std::string solver : {"fuzzy", "z3", "cascade"}) {
    Session session;
    const Finished finished = session.run({"--solver", solver, "-o", session.out, "--json"});
    CHECK(finished.status == 0);
    CHECK(finished.err.empty());
    const auto json = nlohmann::json::parse(finished.out);
    CHECK(json["queries"] == 3);
    CHECK(json["sat"] == 2);
    CHECK(json["solve_seconds"] > 0);
    CHECK(json["results"][1]["result"] == "unsat");
    CHECK(files_in(session.out).size() == 2);
    CHECK(contents_of(session.out + "/0.bin") == "OKc");
    CHECK(contents_of(session.out + "/2.bin") == "bac");
  }
}

TEST_CASE_FIXTURE(Session, "the table has a row for each part, and parts can be switched off") {
  const std::string table = run().out;
  CHECK(contains(table, "multi-goal               1    50.0%"));
  CHECK(contains(table, "3 queries: 2 sat, 1 unsat, 0 unknown"));
  CHECK(contains(run({"--disable", "multi-goal,local-search"}).out, "1 sat, 1 unsat, 1 unknown"));
  CHECK(contains(run({"--disable", "multi-goal", "--solver", "cascade"}).out, "2 sat"));
  CHECK(contains(run_command({program("fuzzy-sat"), "--list-parts"}).out, "\ngradient-descent\n"));
  CHECK(contains(run({"--sample", "2"}).out, "2 queries"));
}

TEST_CASE_FIXTURE(Session, "optimistic answers are kept apart") {
  CHECK(contains(run({"--optimistic", "-o", out}).out, "2 sat"));
  CHECK(contents_of(out + "/1.optimistic.bin") == "!bc");
}

TEST_CASE_FIXTURE(Session, "a seed that violates a path is reported, and the search goes on") {
  const Finished finished = run({"-o", out}, three_queries +
                                                 "(assert (and true (= k!0 #x00)))\n"
                                                 "(assert (= k!1 #x41))");
  CHECK(finished.status == 0);
  CHECK(contains(finished.err, "query 3 (line 7): the seed violates its path"));
  CHECK(contents_of(out + "/3.bin") == std::string("\0bc", 3));
  CHECK(contents_of(out + "/4.bin") == "aAc");
}

TEST_CASE_FIXTURE(Session, "a byte beyond the seed is an error, and the rest are solved") {
  check_refused(
      run({"-o", out}, "(declare-const k!3 (_ BitVec 8))(assert (= k!3 #x00))" + three_queries),
      "query 0 (line 1): it reads byte 3, but the seed has 3 bytes");
  CHECK(contents_of(out + "/1.bin") == "OKc");
}

TEST_CASE_FIXTURE(Session, "earlier answers are never overwritten") {
  CHECK(run({"-o", out}).status == 0);
  check_refused(run({"-o", out}, "(assert true)"), "already holds answers");
  CHECK(contents_of(out + "/0.bin") == "OKc");
}

TEST_CASE_FIXTURE(Session, "bad usage exits 2 and names the cause") {
  check_refused(run_command({program("fuzzy-sat")}), "-q FILE");
  check_refused(run({"--solver", "cvc5"}), "cvc5");
  check_refused(run({"--disable", "havok"}), "no part named 'havok'; it has seed, ");
  check_refused(run({"--evaluations", "-1"}), "not a whole number");
  check_refused(run({"-o", dir / "seed"}), "cannot use it as a directory");
  check_refused(run({}, three_queries + "(assert (= k!0"), "q.smt2: query 3 (line 7)");
  check_refused(run_command({program("fuzzy-sat"), "-q", dir / "absent", "-s", dir / "seed"}),
                "absent: cannot read it: No such file");
  check_refused(run_command({program("fuzzy-sat"), "-q", dir / "q.smt2", "-s", dir.path()}),
                "this is a directory");
}

TEST_CASE_FIXTURE(Session, "a file's text stays text, on the terminal and in JSON") {
  const std::string name = "|\x1b[2J\xff\"|";
  const std::string problem = "(declare-const " + name + " Bool)(assert " + name + ")";
  const Finished solved = run({}, problem);
  CHECK(solved.out.starts_with("sat\n"));
  CHECK_FALSE(contains(solved.out, "\x1b"));

  const Finished finished = run({"--json"}, "(declare-const k!0 (_ BitVec 8))" + problem);
  check_refused(finished, "\\x1b[2J");
  CHECK_FALSE(contains(finished.err + finished.out, "\x1b"));
  CHECK(nlohmann::json::parse(finished.out)["invalid"] == 1);
}

}  // namespace braid::test
