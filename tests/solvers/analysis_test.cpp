// The worked examples of the paper's section 4.3, in its order.
#include <braid/solvers/fuzzy/analysis.hpp>

#include <algorithm>

#include <braid/solvers/fuzzy/metadata.hpp>

#include "solvers/trace.hpp"

namespace braid::test {
namespace {

struct Analysed : Trace {
  using Trace::Trace;

  Analysis analysis_of(Expr goal) { return analyse(goal, scratch); }

  detail::Metadata& learnt() {
    metadata.catch_up();
    return metadata;
  }

  SparseSet scratch;
  detail::Metadata metadata{path, true};
};

std::vector<std::uint32_t> members_of(Expr e) {
  std::vector<std::uint32_t> bytes;
  if (const auto group = as_input_group(e)) {
    for (const InputGroup::Member member : group->members) bytes.push_back(member.byte);
  }
  return bytes;
}

}  // namespace

TEST_CASE_FIXTURE(Analysed, "4.3 input groups") {
  using Members = std::vector<std::uint32_t>;
  CHECK(members_of(concat(byte(1), byte(0))) == Members{0, 1});
  CHECK(members_of(concat(pool.constant(0, 8), byte(0))) == Members{0});
  CHECK_FALSE(as_input_group(byte(1) + byte(0)));
  CHECK(path.bytes_of(byte(1) + byte(0)).size() == 2);
  CHECK(members_of(byte(0, 16) + shl(byte(1, 16), 8)) == Members{0, 1});

  CHECK_FALSE(as_input_group(concat(byte(0), byte(0))));
  CHECK(analysis_of(eq(field(0, 2) * field(2, 2), 6)).groups.size() == 2);
}

TEST_CASE("4.3 uniquely defined inputs") {
  Analysed trace{{0xcd, 0xab, 0}};
  CHECK_FALSE(trace.learnt().is_uniquely_defined(0));
  trace.assume(eq(trace.field(0, 2), 0xabcd));
  CHECK(trace.learnt().is_uniquely_defined(0));
  CHECK(trace.learnt().is_uniquely_defined(1));
  // The paper would count this equality too, though it leaves 16 values.
  trace.assume(eq(trace.byte(2) & 0xf0, 0));
  CHECK_FALSE(trace.learnt().is_uniquely_defined(2));
}

TEST_CASE_FIXTURE(Analysed, "4.3 input-to-state conditions") {
  const Expr ten = pool.constant(10, 16);
  for (const Expr goal : {uge(ten, field(0, 2)), ~uge(ten, field(0, 2))}) {
    const auto relations = analysis_of(goal).input_to_state;
    REQUIRE(relations.size() == 1);
    CHECK(relations[0].group.expr == field(0, 2));
    CHECK(relations[0].other == ten);
  }
  CHECK(analysis_of(uge(ten, field(0, 2) * 3)).input_to_state.empty());
}

TEST_CASE_FIXTURE(Analysed, "4.3 interesting constants") {
  // The simplifier already moves the exclusive or across an equality, which leaves only 0xff.
  CHECK(analysis_of(eq(byte(1) ^ 0xf0, 0x0f)).constants == std::vector<Value>{0xff});
  CHECK(analysis_of(ult(byte(1) ^ 0xf0, 0x0f)).constants == std::vector<Value>{0x0f, 0xf0, 0xff});
  CHECK(analysis_of(eq(field(0, 2) * 100, 200)).constants == std::vector<Value>{2, 100, 200});
}

TEST_CASE("4.3 range constraints") {
  Analysed trace{{20, 0}};
  const Expr group = trace.field(0, 2);
  SUBCASE("two bounds") {
    trace.assume(ugt(group, 10));
    trace.assume(ule(group, 30));
    CHECK(trace.learnt().ranges().of(group) == WrappedInterval{11, 30, 16});
  }
  SUBCASE("a sum that wraps") {
    trace.assume(ult(group + 0xaaaa, 0xbbbb));
    CHECK(trace.learnt().ranges().of(group) == WrappedInterval{0x5556, 0x1110, 16});
  }
}

TEST_CASE_FIXTURE(Analysed, "4.3 conflicting expressions") {
  const Expr sharing = ult(byte(1) + byte(2), 20);
  assume(sharing);
  assume(ult(byte(2) + byte(3), 20));
  const auto conflicts = learnt().conflicts_with(path.bytes_of(ugt(byte(1) + byte(0), 10)));
  REQUIRE(conflicts.size() == 1);
  CHECK(conflicts[0]->constraint == sharing);
}

TEST_CASE_FIXTURE(Analysed, "constraints on one free byte, and implied ones, need no checking") {
  assume(eq(byte(1), 0));
  assume(eq(urem(byte(0) + byte(1), 3), 0));
  assume(ult(byte(2, 16) + byte(3, 16), 600));
  CHECK(learnt().ranges().values_of(0).size() == 86);
  CHECK(learnt().conflicts_with(path.bytes_of(field(0, 4))).empty());

  path.clear();
  CHECK(learnt().ranges().values_of(0).size() == 256);
}

TEST_CASE("a loop's bounds are one conflict, and a hole in them is another") {
  Analysed trace{{0, 0, 1, 0}};
  const Expr length = trace.field(0, 4);
  for (unsigned i = 0; i < 500; ++i) trace.assume(ugt(length, i) & ne(length - i, 1));
  trace.assume(ult(length - 3, 1'000'000));
  const auto conflicts = [&] { return trace.learnt().conflicts_with(trace.path.bytes_of(length)); };
  REQUIRE(conflicts().size() == 1);
  CHECK(as_range_constraint(conflicts()[0]->constraint)->allowed ==
        WrappedInterval{501, 1'000'002, 32});
  trace.assume(ne(length, 777));
  CHECK(conflicts().size() == 2);
}

}  // namespace braid::test
