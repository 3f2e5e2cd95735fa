// The forms that the solver's analyses rely on. That rewrites keep values is in oracle_test.cpp.
#include "solvers/trace.hpp"

namespace braid::test {

TEST_CASE_FIXTURE(Trace, "a difference that is zero is an equality") {
  CHECK(eq(field(0, 4) - field(4, 4), 0) == eq(field(0, 4), field(4, 4)));
  CHECK(eq(field(0, 4) ^ field(4, 4), 0) == eq(field(0, 4), field(4, 4)));
}

TEST_CASE_FIXTURE(Trace, "constants are folded across a comparison") {
  CHECK(eq((field(0, 2) + 5 - 2) ^ 0xff, 0xf0) == eq(field(0, 2), 12));
  CHECK(eq(field(0, 2) + 7, field(0, 2) + 9).is_constant(0));
}

TEST_CASE_FIXTURE(Trace, "extensions are stripped from comparisons") {
  CHECK(eq(byte(0, 64), 'A') == eq(byte(0), 'A'));
  CHECK(slt(byte(0, 32), byte(1, 32)) == ult(byte(0), byte(1)));
  CHECK(slt(sign_extend(byte(0), 64), -3) == slt(byte(0), -3));
  CHECK(eq(byte(0, 32), 0xffffffff).is_constant(0));
}

TEST_CASE_FIXTURE(Trace, "a condition that is stored and tested is the condition") {
  const Expr condition = ult(byte(0), byte(1));
  const Expr flag = ite(condition, pool.constant(0x40, 64), pool.constant(0, 64));
  CHECK(eq(flag, 0) == ~condition);
  CHECK(ne(extract(lshr(flag, 6), 0, 8), 0) == condition);
}

TEST_CASE_FIXTURE(Trace, "extracts are pushed through concatenation and arithmetic") {
  CHECK(extract(field(0, 8), 16, 16) == field(2, 2));
  CHECK(extract(byte(0, 64) + byte(1, 64) + 0x101, 0, 8) == byte(0) + byte(1) + 1);
}

TEST_CASE_FIXTURE(Trace, "shifted bytes that are joined are one field, in any order") {
  const auto part = [&](unsigned i) { return shl(byte(i, 32), 8 * i); };
  CHECK((part(0) | part(1) | part(2) | part(3)) == field(0, 4));
  CHECK((part(2) | part(0) | part(3) | part(1)) == field(0, 4));
  CHECK(byte(1, 32) * 256 + byte(0, 32) == zero_extend(field(0, 2), 32));
}

TEST_CASE_FIXTURE(Trace, "a byte swap is the big-endian field") {
  const Expr x = field(0, 4);
  const Expr halves = (shl(x, 8) & 0xff00ff00) | (lshr(x, 8) & 0x00ff00ff);
  CHECK(rotate_left(halves, x.literal(16)) ==
        concat(concat(byte(0), byte(1)), concat(byte(2), byte(3))));
}

TEST_CASE_FIXTURE(Trace, "a value that is stored and loaded byte by byte comes back whole") {
  const Expr x = field(0, 4);
  for (const Expr value : {x * field(4, 4), x + 77, x ^ 0x1234567, sign_extend(byte(0), 32),
                           ite(eq(x, 9), x.literal(0x12345678), x.literal(0x0badf00d))}) {
    Expr loaded = extract(value, 0, 8);
    for (unsigned low = 8; low < 32; low += 8) loaded = concat(extract(value, low, 8), loaded);
    CHECK(loaded == value);
  }
}

TEST_CASE_FIXTURE(Trace, "multiply-and-shift is division") {
  const Expr x = field(0, 4);
  CHECK(lshr(zero_extend(x, 64) * 0xcccccccd, 35) == zero_extend(udiv(x, 10), 64));
  const Expr y = field(0, 8);
  CHECK(lshr(extract(zero_extend(y, 128) * 0xaaaaaaaaaaaaaaab, 64, 64), 1) == udiv(y, 3));
  CHECK(extract(ashr(sign_extend(x, 64) * 0x66666667, 34), 0, 32) - ashr(x, 31) == sdiv(x, 10));
  // This magic number is right for 16 bits, and not for 32.
  CHECK(lshr(zero_extend(x, 64) * 0xcccd, 19) != zero_extend(udiv(x, 10), 64));
}

TEST_CASE_FIXTURE(Trace, "a division of double words that fit in one is narrowed") {
  const Expr a = field(0, 8);
  const Expr b = field(8, 8);
  CHECK(extract(sdiv(concat(ashr(a, 63), a), sign_extend(b, 128)), 0, 64) == sdiv(a, b));
}

}  // namespace braid::test
