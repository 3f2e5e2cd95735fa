#include <algorithm>

#include "solvers/trace.hpp"

namespace braid::test {

using Exprs = std::vector<Expr>;

TEST_CASE_FIXTURE(Trace, "a slice follows chains of shared bytes and nothing else") {
  const Expr near = ule(byte(0), byte(1));
  const Expr far = ule(byte(1), byte(2));
  assume(near);
  assume(eq(byte(5), 0));
  assume(far);
  CHECK(path.slice(byte(0)) == Exprs{near, far});
  CHECK(path.slice(byte(9)).empty());
  CHECK(path.slice(byte(0) + byte(5)).size() == 3);
}

TEST_CASE_FIXTURE(Trace, "a slice's digest depends on its constraints alone") {
  Trace other{Bytes(8, 1)};
  assume(ule(byte(0), byte(1)));
  assume(ule(byte(1), byte(2)));
  other.assume(ule(other.byte(1), other.byte(2)));
  other.assume(eq(other.byte(7), 1));
  CHECK(path.slice_digest(byte(2)) != other.path.slice_digest(other.byte(2)));
  other.assume(ule(other.byte(0), other.byte(1)));
  CHECK(path.slice_digest(byte(2)) == other.path.slice_digest(other.byte(2)));
}

TEST_CASE_FIXTURE(Trace, "conjunctions are split, and repeats and truths are dropped") {
  assume(eq(byte(0), 0) & ~(eq(byte(1), 1) | eq(byte(2), 1)));
  assume(ne(byte(1), 1));
  assume(pool.boolean(true));
  CHECK(path.constraints().size() == 3);
}

TEST_CASE_FIXTURE(Trace, "what the seed violates or lacks is not added") {
  CHECK_FALSE(path.add(eq(byte(0), 0) & eq(byte(1), 1)));
  CHECK_FALSE(path.add(pool.boolean(false)));
  CHECK_THROWS_AS((void)path.add(eq(byte(16), 0)), QueryError);
  CHECK_THROWS_AS((void)path.add(byte(0)), QueryError);
  CHECK(path.constraints().empty());
}

TEST_CASE_FIXTURE(Trace, "replacing a path keeps only what cannot affect the branch") {
  const Expr low = ult(byte(0), 10);
  const Expr linked = ule(byte(1), byte(0));
  const Expr elsewhere = ult(byte(4), 10);
  REQUIRE(path.replace(Exprs{low}, eq(byte(0), 1)));
  REQUIRE(path.replace(Exprs{elsewhere}, eq(byte(4), 1)));
  REQUIRE(path.replace(Exprs{linked, low, low}, eq(byte(1), 1)));
  CHECK(path.generation() == 0);

  REQUIRE(path.replace(Exprs{linked, elsewhere}, eq(byte(1), 1)));
  CHECK(path.slice(byte(1)) == Exprs{linked});
  CHECK_FALSE(path.replace(Exprs{~low}, eq(byte(0), 1)));
}

TEST_CASE("the work on a deeply shared path grows in proportion to it") {
  // A hash over one byte stays narrow, and one over the whole input grows wide.
  for (const bool reads_on : {false, true}) {
    const auto terms_walked = [&](std::uint32_t rounds) {
      Trace trace{Bytes(rounds)};
      Expr hash = trace.byte(0, 32);
      for (std::uint32_t round = 1; round < rounds; ++round) {
        hash = (hash * 31) ^ trace.byte(reads_on ? round : 0, 32);
        trace.follow(eq(hash, round));
      }
      CHECK(trace.path.slice(trace.byte(0)).size() == trace.path.constraints().size());
      CHECK(trace.path.constraints().size() > rounds / 2);
      return trace.path.terms_walked();
    };
    CHECK(terms_walked(16'000) < 6 * terms_walked(4000));
  }
}

TEST_CASE("a path that is defined as the last one and one more condition is not read again") {
  constexpr std::uint32_t queries = 2000;
  Trace trace{Bytes(queries)};
  std::vector so_far{trace.pool.boolean(true)};
  for (std::uint32_t index = 0; index < queries; ++index) {
    REQUIRE(trace.path.replace(so_far, eq(trace.byte(index), 7)));
    so_far[0] = so_far[0] & ne(trace.byte(index), 7);
  }
  CHECK(trace.path.constraints().size() == queries - 1);
  CHECK(trace.path.terms_walked() < queries * queries / 10);
}

TEST_CASE("a wide constraint binds each of its bytes") {
  Trace trace{Bytes(3000)};
  Expr sum = trace.byte(0, 32);
  for (std::uint32_t index = 1; index < 2000; ++index) sum = sum + trace.byte(index, 32);
  trace.assume(eq(sum, 0));
  CHECK(trace.path.violated_by({{1500, 1}}).size() == 1);
  CHECK(trace.path.violated_by({{2500, 1}}).empty());
  CHECK(trace.path.slice(trace.byte(1999)).size() == 1);
  CHECK(trace.path.slice(trace.byte(2000)).empty());
  CHECK(trace.path.bytes_of(sum).size() == 2000);
}

TEST_CASE_FIXTURE(Trace, "what the seed violates in a posed path joins the goal") {
  const std::vector path_of_query{eq(byte(0), 0) & eq(byte(1), 7)};
  const Expr goal = path.pose(path_of_query, eq(byte(0) + byte(2), 9));
  CHECK(path.is_solved_by({{1, 7}, {2, 9}}, goal));
  CHECK_FALSE(path.is_solved_by({{2, 9}}, goal));
  CHECK_FALSE(path.is_solved_by({{0, 9}, {1, 7}}, goal));
}

TEST_CASE_FIXTURE(Trace, "an assignment is checked against the constraints that it touches") {
  const Expr equal = eq(byte(0), byte(1));
  assume(equal);
  assume(ult(byte(1), 9));
  CHECK(path.violated_by({{0, 3}}) == Exprs{equal});
  CHECK(path.is_solved_by({{0, 3}, {1, 3}}, eq(byte(0), 3)));
  CHECK_FALSE(path.is_solved_by({{0, 3}, {1, 3}}, eq(byte(0), 4)));
}

}  // namespace braid::test
