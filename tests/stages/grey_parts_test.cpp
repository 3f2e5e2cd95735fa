// Spawn, Identify, Select, and what a seed carries.
#include <algorithm>

#include <doctest/doctest.h>

#include <braid/stages/detail/grey/identify.hpp>
#include <braid/stages/detail/grey/improved/scouts.hpp>
#include <braid/stages/detail/grey/spawn.hpp>
#include <braid/stages/grey/seed.hpp>
#include <braid/stages/grey/select.hpp>

namespace braid::test {
namespace {

using namespace grey;

TEST_CASE("spawned values are spread over the interval, ends included") {
  CHECK(spread({}, 4) == Bytes{0, 85, 170, 255});
  CHECK(spread({10, 12}, 10) == Bytes{10, 11, 12});
  CHECK(scouts({}, 0) == Bytes{1, 255});
  CHECK(scouts({10, 20}, 19) == Bytes{18, 10});
}

Comparison at(CodeLocation site, std::uint64_t left, std::uint64_t right) {
  return {site, left, right, 4, Relation::equality, left == right};
}

TEST_CASE("identify follows each branch of the traces that is large enough") {
  std::vector<std::vector<Comparison>> traces;
  std::vector<Spawned> executions;
  traces.reserve(8);
  for (std::uint8_t x = 0; x < 8; ++x) {
    // All pass sites 1 and 2. Then three go to site 3, three to site 4 and two to site 5.
    traces.push_back({at(1, 7, 7), at(2, 100, x), at(3 + x / 3, 2U * x, x), at(6, 1, 1)});
    executions.push_back({x, traces.back()});
  }
  const auto conditions = identify(executions, fewest_samples, [](Goal) { return true; });
  REQUIRE(conditions.size() == 3);

  CHECK(conditions[0].site == 2);
  CHECK(conditions[0].target == 100);
  CHECK(conditions[0].samples.size() == 8);
  CHECK(conditions[0].samples[5].operand == 5);

  CHECK(conditions[1].on_path);
  CHECK(conditions[2].site == 4);
  CHECK_FALSE(conditions[2].on_path);
  CHECK(conditions[2].earlier.size() == 2);
  CHECK(conditions[2].target == 0);  // Both sides vary, so it is about their difference.
  CHECK(conditions[2].samples[0].operand == 3);

  CHECK(identify(executions, fewest_samples, [](Goal goal) { return goal.site == 4; }).size() == 1);
}

TEST_CASE("select keeps the order, and favours no position") {
  std::vector<Condition> all(10);
  for (std::size_t index = 0; index < all.size(); ++index) all[index].site = index;
  Random random(1);
  std::vector<int> times(all.size());
  for (int round = 0; round < 1000; ++round) {
    const auto chosen = select(all, 3, random);
    REQUIRE(chosen.size() == 3);
    REQUIRE(std::ranges::is_sorted(chosen, {}, &Condition::site));
    for (const Condition& condition : chosen) ++times[condition.site];
  }
  CHECK(std::ranges::min(times) > 250);
  CHECK(select(all, 200, random).size() == 10);
}

TEST_CASE("constraints intersect, and give way where they are contradicted") {
  const Field field{2, 2, std::endian::big};
  PathConstraint constraint = PathConstraint::at_least(field, 0x1234, false);
  constraint.conjoin(PathConstraint::at_most(field, 0x5678, false));
  CHECK(constraint.at(2) == ByteInterval{0x12, 0x56});
  CHECK_FALSE(constraint.at(3));

  constraint.conjoin(PathConstraint::equal(view_of("abcd"), 1, 3));
  CHECK(constraint.at(2) == ByteInterval{'c', 'c'});
  constraint.relax_for(view_of("aXcd"));
  CHECK_FALSE(constraint.at(1));
  CHECK(constraint.at(2));
}

TEST_CASE("a signed bound stays on its side of zero") {
  CHECK(PathConstraint::at_most({}, 0xf0, true).at(0) == ByteInterval{0x80, 0xf0});
  CHECK(PathConstraint::at_least({}, 0x10, true).at(0) == ByteInterval{0x10, 0x7f});
  CHECK_FALSE(PathConstraint::at_least({}, 0xf0, true).at(0));
}

TEST_CASE("the cursors move apart in turn, and carry on after a resumption") {
  Seed seed{6, {}, Cursors(2)};
  std::vector<std::size_t> offsets;
  while (!seed.cursors.finished(seed.size)) {
    offsets.push_back(seed.cursors.take(seed.size).offset);
    const Bytes saved = Archive::save(seed);
    seed = {};
    REQUIRE(Archive::load(saved, seed));
  }
  CHECK(offsets == std::vector<std::size_t>{2, 1, 3, 0, 4, 5});
}

}  // namespace
}  // namespace braid::test
