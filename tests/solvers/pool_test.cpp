#include <sstream>

#include <braid/solvers/expr/smtlib_writer.hpp>

#include "solvers/trace.hpp"

namespace braid::test {

TEST_CASE_FIXTURE(Trace, "equal structures share one node") {
  const Expr sum = byte(0) + byte(1);
  const std::size_t size = pool.size();
  CHECK(byte(1) + byte(0) == sum);
  CHECK(pool.size() == size);
  CHECK(byte(0) - byte(1) != byte(1) - byte(0));
  CHECK(pool.constant(1, 8) != pool.constant(1, 9));
  CHECK(pool.constant(Value{1} << 100, 128) != pool.constant(Value{1} << 101, 128));
}

TEST_CASE_FIXTURE(Trace, "a digest does not depend on the pool or on the order of building") {
  Trace other;
  const Expr late = other.byte(3) * other.byte(2);
  CHECK((byte(2) * byte(3) + byte(1)).digest() == (other.byte(1) + late).digest());
  CHECK((byte(2) * byte(3)).digest() != (byte(2) * byte(4)).digest());
}

TEST_CASE_FIXTURE(Trace, "an expression that makes no sense is refused") {
  Trace other;
  CHECK_THROWS_AS((void)(byte(0) + field(0, 2)), QueryError);
  CHECK_THROWS_AS((void)(byte(0) + other.byte(0)), QueryError);
  CHECK_THROWS_AS((void)(byte(0) + pool[1000]), QueryError);
  CHECK_THROWS_AS((void)concat(field(0, 16), byte(0)), QueryError);
  CHECK_THROWS_AS((void)extract(byte(0), 4, 5), QueryError);
  CHECK_THROWS_AS((void)extract(byte(0), 256, 1), QueryError);
  CHECK_THROWS_AS((void)zero_extend(byte(0), 7), QueryError);
  CHECK_THROWS_AS((void)ite(byte(0), byte(1), byte(2)), QueryError);
  CHECK_THROWS_AS((void)pool.constant(0, 0), QueryError);
  CHECK_THROWS_AS((void)pool.make(Op::add, 8, {byte(0)}), QueryError);
}

TEST_CASE("an expression half a million deep is built, evaluated, sliced and written") {
  Trace trace{{3, 5}};
  Expr e = trace.byte(0);
  std::uint8_t on_seed = 3;
  std::uint8_t when_patched = 4;
  for (unsigned i = 0; i < 250'000; ++i) {
    e = e * 3 ^ trace.byte(1);
    on_seed = static_cast<std::uint8_t>(on_seed * 3 ^ 5);
    when_patched = static_cast<std::uint8_t>(when_patched * 3 ^ 5);
  }
  trace.assume(eq(e, on_seed));
  CHECK(trace.path.satisfies({{0, 4}}, eq(e, when_patched)));
  CHECK(trace.path.slice(trace.byte(1)).size() == 1);
  std::ostringstream text;
  SmtLibWriter{text}.write(eq(e, 0));
  CHECK(text.str().ends_with(")\n"));
}

TEST_CASE_FIXTURE(Trace, "SMT-LIB grows with the DAG, not with the tree") {
  Expr e = field(0, 4);
  for (unsigned i = 0; i < 100; ++i) e = e * e;
  std::ostringstream text;
  SmtLibWriter{text}.write(eq(e, 1));
  CHECK(text.str().size() < 10'000);
}

}  // namespace braid::test
