#include <braid/solvers/query_file.hpp>

#include <sstream>

#include <braid/solvers/expr/smtlib_writer.hpp>

#include "solvers/trace.hpp"
#include "support/files.hpp"

namespace braid::test {
namespace {

const std::string declarations =
    "(declare-const k!0 (_ BitVec 8))\n(declare-fun k!1 () (_ BitVec 8))\n";
const std::string two_queries = declarations +
                                "(assert (= k!0 #x01))\n"
                                "(assert (and (= k!1 #x02)\n (bvult k!0 #x09) true))\n";

std::string replaced(std::string_view text, std::string_view line_end) {
  std::string result;
  for (const char c : text) result += c == '\n' ? line_end : std::string_view{&c, 1};
  return result;
}

struct Reader : Trace {
  std::string error_of(const std::string& text) {
    try {
      return QueryFile::parse(text, pool).back().error;
    } catch (const QueryError& error) {
      return error.what();
    }
  }

  void check_two_queries(const std::string& text) {
    INFO(text);
    const auto queries = QueryFile::parse(text, pool);
    REQUIRE(queries.size() == 2);
    CHECK(queries[0].branch == eq(byte(0), 1));
    CHECK(queries[0].path.empty());
    CHECK(queries[1].branch == eq(byte(1), 2));
    CHECK(queries[1].path == std::vector{ult(byte(0), 9), pool.boolean(true)});
  }
};

}  // namespace

TEST_CASE_FIXTURE(Reader, "a file reads the same however it was saved") {
  check_two_queries(two_queries);
  check_two_queries("\xef\xbb\xbf" + replaced(two_queries, "\r\n"));
  check_two_queries(replaced(two_queries, " ; a comment ) \" | caf\xe9\r"));
  check_two_queries(replaced(two_queries, "\n\n\t \n"));
  check_two_queries("(set-logic QF_BV)(set-info :source |a ) b|)" + two_queries + declarations +
                    "(echo \"(assert\")(check-sat)(get-model)(exit)");
  check_two_queries(replaced(two_queries, "\xc2\xa0\n"));
  std::string wide = "\xff\xfe";
  for (const char c : two_queries) wide += {c, '\0'};
  check_two_queries(wide);
}

TEST_CASE_FIXTURE(Reader, "definitions stand for their terms") {
  check_two_queries(declarations + R"(
    (define-fun is ((x (_ BitVec 8)) (y (_ BitVec 8))) Bool (= x y))
    (define-const one (_ BitVec 8) #x01)
    (define-fun unused () Int 7)
    (define-fun both () Bool (and (is k!1 #x02) (bvult k!0 #x09) true))
    (define-fun |the same| () Bool both)
    (assert (is k!0 one))
    (assert |the same|))");
}

TEST_CASE_FIXTURE(Reader, "a name may be defined again after pop or reset") {
  for (const std::string end : {"(pop 1)(push 1)", "(reset)", "(reset-assertions)"}) {
    std::string text = declarations + "(push 1)";
    for (const char* value : {"#x01", "#x02", "#x01"}) {
      text += "(declare-fun |k!0| () ( _ BitVec 8 ))(define-const v (_ BitVec 8) ";
      text += value;
      text += ")(define-fun is ((x (_ BitVec 8))) Bool (= x |v|))(assert (is k!0))";
      text += "(check-sat-using qfbv)(get-unsat-core)" + end;
    }
    const auto queries = QueryFile::parse(text, pool);
    REQUIRE(queries.size() == 3);
    CHECK(queries[0].branch == eq(byte(0), 1));
    CHECK(queries[1].branch == eq(byte(0), 2));
    CHECK(queries[2].branch == eq(byte(0), 1));
  }
  CHECK(contains(error_of("(define-const p Bool true)(define-const p Bool false)"), "already"));
}

TEST_CASE_FIXTURE(Reader, "an equation of three terms is all branch") {
  const auto queries = QueryFile::parse(
      declarations + "(assert (= k!0 k!1 #x07))(define-const p Bool (= k!0 k!1 #x07))(assert p)",
      pool);
  REQUIRE(queries.size() == 2);
  for (const Query& query : queries) {
    CHECK(query.branch == (eq(byte(0), byte(1)) & eq(byte(1), 7)));
    CHECK(query.path.empty());
  }
}

TEST_CASE_FIXTURE(Reader, "an error names its query among several on a line") {
  const std::string start = "(declare-const |two\nlines| Bool)\n(assert true)(assert true)";
  CHECK(error_of(start + "(assert (f true))(assert true)").starts_with("query 2 (line 3): "));
  CHECK(error_of(start + "(assert\n\n(f true))").starts_with("query 2 (line 5): "));
  CHECK(error_of(start + "(assert").starts_with("query 2 (line 3): "));
}

TEST_CASE_FIXTURE(Reader, "a long chain of definitions is read") {
  Expr e = byte(0);
  for (int i = 0; i < 30'000; ++i) e = e * 3 ^ byte(1);
  std::ostringstream text;
  SmtLibWriter{text}.write(eq(e, 7));
  CHECK(QueryFile::parse(text.str(), pool).at(0).branch == eq(e, 7));
}

TEST_CASE_FIXTURE(Reader, "a malformed file is refused by query and line") {
  const auto check = [&](const std::string& third, std::string_view cause) {
    const std::string error = error_of(two_queries + third);
    INFO(error);
    CHECK(error.starts_with("query 2 (line 6): "));
    CHECK(contains(error, cause));
  };
  check("(assert (= k!0 #x01)", "never closed");
  check("(assert (= k!7 #x01))\n(assert true)", "k!7");
  check("(assert (= k!0 #x0001))", "orts");
  check("(assert k!0)", "Boolean");
  check(")", "found ')'");
  check(std::string{"(assert \0)", 10}, "NUL");
  check("(define-fun t () Bool k!0)", "orts");
  check("(assert (= k!0 (_ bv1 1000000008)))", "over 4096");
  check("(assert |open)", "never closed");
  std::string doubling = "(define-fun f0 ((x Bool)) Bool (not x))";
  for (int i = 0; i < 40; ++i) {
    const std::string inner = "f" + std::to_string(i);
    doubling += "(define-fun f" + std::to_string(i + 1) + " ((x Bool)) Bool (" + inner;
    doubling += " (" + inner + " x)))";
  }
  check(doubling, "expands to over");
  check("(include \"other.smt2\")", "'include' is not supported");
  check("(assert " + std::string(QueryFile::max_nesting, '('), "nested more than 100000");
}

TEST_CASE_FIXTURE(Reader, "an unsupported query does not stop the others") {
  const auto check = [&](const std::string& third, std::string_view cause) {
    const auto queries = QueryFile::parse(two_queries + third + "(assert (= k!0 k!1))", pool);
    REQUIRE(queries.size() == 4);
    INFO(queries[2].error);
    CHECK(contains(queries[2].error, cause));
    CHECK(queries[3].branch == eq(byte(0), byte(1)));
  };
  check("(assert (> (bv2int k!0) 3))", "sort Int");
  check("(assert (= ((_ zero_extend 121) k!0) (_ bv1 129)))", "(_ BitVec 129)");
  check("(declare-fun f ((_ BitVec 8)) Bool)(assert (f k!0))", "operator f");
  check("(declare-const x (_ BitVec 8))(assert (= x k!0))", "constant x");
  check("(declare-const k!2 (_ BitVec 16))(assert (= k!2 #x0001))", "constant k!2");
  check("(declare-const k!99999999999 (_ BitVec 8))(assert (= k!99999999999 k!0))",
        "k!99999999999");
  check("(define-fun n () Int 4)(define-fun p () Bool (> n 3))(assert p)", "sort Int");
  check("(define-fun t () Bool (not t))(assert t)", "constant t");
  check("(assert (forall ((x (_ BitVec 8))) (bvule x k!0)))", "quantifiers");
}

TEST_CASE_FIXTURE(Reader, "a file's options are not obeyed") {
  const TempDir dir;
  check_two_queries("(set-option :regular-output-channel \"" + dir / "log" + "\")" + two_queries);
  CHECK(files_in(dir.path()).empty());
}

TEST_CASE_FIXTURE(Reader, "nesting up to the limit is read") {
  const std::size_t depth = QueryFile::max_nesting - 2;
  std::string text = declarations + "(assert (= k!1 ";
  for (std::size_t i = 0; i < depth; ++i) text += "(bvnot ";
  text += "k!0" + std::string(depth + 2, ')');
  CHECK(QueryFile::parse(text, pool).at(0).branch == eq(byte(1), byte(0)));
}

TEST_CASE_FIXTURE(Reader, "a written query is read back as it was") {
  const Expr branch = eq(byte(0), 1) & ne(field(0, 16), Value{1} << 99);
  const std::vector constraints{slt(byte(0), byte(3)), ne(extract(byte(2), 3, 5), 7)};
  std::ostringstream text;
  SmtLibWriter writer{text};
  writer.write(branch);
  writer.write(branch, constraints);
  const auto queries = QueryFile::parse(text.str(), pool);
  REQUIRE(queries.size() == 2);
  CHECK(queries[0].branch == branch);
  CHECK(queries[1].branch == branch);
  CHECK(queries[1].path == constraints);
}

}  // namespace braid::test
