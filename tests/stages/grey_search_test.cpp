// The improved Search, on operands that are plain functions of the input.
#include <algorithm>
#include <bit>

#include <doctest/doctest.h>
#include <rapidcheck.h>

#include <braid/stages/detail/grey/improved/improved_search.hpp>
#include <braid/stages/detail/grey/improved/modular_line.hpp>
#include <braid/stages/detail/grey/improved/scouts.hpp>
#include <braid/stages/detail/grey/spawn.hpp>

namespace braid::test {
namespace {

using namespace grey;

struct Puzzle {
  std::function<std::uint64_t(ByteView)> operand;
  std::uint64_t target = 0;
  std::size_t width = 8;
  Relation relation = Relation::equality;
  Bytes seed = Bytes(32);

  [[nodiscard]] std::uint64_t at(ByteView input) const { return operand(input) & mask_of(width); }

  [[nodiscard]] Condition condition_at(std::size_t offset) const {
    Condition condition{.width = width, .relation = relation, .target = target, .on_path = true};
    std::vector<Spawned> executions = {{seed[offset], {}}};
    const auto sample = [&](const Bytes& input) {
      condition.samples.push_back({input[offset], at(input)});
      return Trace{};
    };
    sample(seed);
    spawn(executions, seed, offset, scouts({}, seed[offset]), sample);
    spawn(executions, seed, offset, spread({}, 10), sample);
    std::ranges::sort(condition.samples, {}, &Sample::value);
    return condition;
  }

  [[nodiscard]] SearchResult search_at(std::size_t offset) const {
    return improved_search({condition_at(offset),
                            seed,
                            {offset},
                            seed.size(),
                            [&](const Bytes& input, std::uint32_t repetition) {
                              return repetition == 0 ? std::optional(at(input)) : std::nullopt;
                            }});
  }

  // Whether a solution from any byte makes the operand `wanted`.
  [[nodiscard]] bool reaches(std::uint64_t wanted) const {
    for (std::size_t offset = 0; offset < seed.size(); ++offset) {
      for (const Solution& solution : search_at(offset).solutions) {
        if (at(solution.input) == (wanted & mask_of(width))) return true;
      }
    }
    return false;
  }

  // Spawn may hit the target by itself, and then leaves nothing to search for.
  [[nodiscard]] bool solved() const {
    for (std::size_t offset = 0; offset < seed.size(); ++offset) {
      if (std::ranges::count(condition_at(offset).samples, target, &Sample::operand) > 0)
        return true;
    }
    return reaches(target);
  }
};

template <class T>
T any() {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<T>());
}

std::size_t between(std::size_t low, std::size_t high) {
  return low + any<std::uint32_t>() % (high - low + 1);
}

Field any_field(std::size_t size) {
  return {between(0, 8), size, any<bool>() ? std::endian::little : std::endian::big};
}

Bytes any_seed() {
  return any<bool>() ? Bytes(32)
                     : *rc::gen::container<Bytes>(32, rc::gen::arbitrary<std::uint8_t>());
}

TEST_CASE("a linear equality made at random is solved, in any field and with any wrap") {
  CHECK(rc::check([] {
    const std::size_t width = std::size_t{1} << between(0, 3);
    const Field field = any_field(between(1, width));
    const bool is_signed = std::has_single_bit(field.size) && any<bool>();
    const std::uint64_t slope =
        any<bool>() ? any<std::uint64_t>() | 1 : static_cast<std::uint64_t>(any<std::int8_t>());
    const auto intercept = any<std::uint64_t>();
    Puzzle puzzle{[=](ByteView input) {
                    const Wide x = number_of(field.read(input), field.size, is_signed);
                    return slope * static_cast<std::uint64_t>(x) + intercept;
                  },
                  0, width, Relation::equality, any_seed()};
    Bytes answer = puzzle.seed;
    field.write(answer, any<std::uint64_t>());
    puzzle.target = puzzle.at(answer);
    RC_PRE(puzzle.at(puzzle.seed) != puzzle.target);
    RC_ASSERT(puzzle.solved());
  }));
}

TEST_CASE("both sides of a linear inequality made at random are reached, negative bounds too") {
  CHECK(rc::check([] {
    const Field field = any_field(std::size_t{1} << between(0, 2));
    const auto slope = static_cast<std::int64_t>(between(1, 1000)) * (any<bool>() ? 1 : -1);
    const auto line = [=, intercept = any<std::int32_t>()](std::int64_t x) {
      return static_cast<std::uint64_t>(slope * x + intercept);
    };
    const std::int64_t x = sign_extend(any<std::uint64_t>(), field.size) / 2;
    const Puzzle puzzle{
        [=](ByteView input) { return line(sign_extend(field.read(input), field.size)); },
        line(x) + between(0, static_cast<std::size_t>(std::abs(slope)) - 1), 8,
        Relation::signed_order, any_seed()};
    RC_ASSERT(puzzle.reaches(line(x)));
    RC_ASSERT(puzzle.reaches(line(slope > 0 ? x + 1 : x - 1)));
  }));
}

TEST_CASE("a monotonic equality made at random is solved, in either byte order") {
  CHECK(rc::check([] {
    const Field field = any_field(between(1, 4));
    const std::uint64_t factor = between(0, 1000);
    const bool falls = any<bool>();
    Puzzle puzzle{[=](ByteView input) {
      const std::uint64_t x = field.read(input);
      return falls ? ~(x * x + factor * x) : x * x + factor * x;
    }};
    Bytes answer = puzzle.seed;
    field.write(answer, between(1, mask_of(field.size) - 1));
    puzzle.target = puzzle.at(answer);
    RC_ASSERT(puzzle.solved());
  }));
}

TEST_CASE("a string made at random is spelt, from differences or from their signs alone") {
  CHECK(rc::check([] {
    Bytes key(between(2, 20));
    for (std::uint8_t& byte : key)
      byte = any<bool>() ? any<std::uint8_t>() : "\0qrs"[between(0, 3)];
    const std::size_t offset = between(0, 8);
    const bool sign_only = any<bool>();
    // No value of the first unequal byte would then change the sign.
    const auto first = std::ranges::find_if(key, std::identity{});
    RC_PRE(first != key.end());
    RC_PRE(!sign_only || *first != 0xff);
    const Puzzle puzzle{[=](ByteView input) {
                          const auto [own, given] =
                              std::ranges::mismatch(key, input.subspan(offset));
                          const int difference = own == key.end() ? 0 : *given - *own;
                          return sign_only ? std::clamp(difference, -1, 1) : difference;
                        },
                        0, 4};
    RC_ASSERT(puzzle.solved());
  }));
}

std::uint64_t word(ByteView input) { return Field{0, 4}.read(input); }

TEST_CASE("a range check by subtraction is entered through the wrap") {
  const Puzzle puzzle{[](ByteView input) { return word(input) - 0x6b2d1500; }, 9, 4,
                      Relation::unsigned_order};
  CHECK(puzzle.reaches(8));
  CHECK(puzzle.reaches(9));
}

TEST_CASE("a monotonic function of a negative field is solved") {
  const auto cube = [](std::int64_t x) { return static_cast<std::uint64_t>(x * x * x); };
  const auto operand = [&](ByteView input) { return cube(sign_extend(word(input), 2)); };
  CHECK(Puzzle{operand, cube(-77)}.solved());
  CHECK(Puzzle{operand, cube(-12345)}.solved());
}

TEST_CASE("a curve is solved where only its second crossing meets the target") {
  const auto curve = [](std::int64_t x) { return static_cast<std::uint64_t>(2 * x * x + 3 * x); };
  const auto operand = [&](ByteView input) { return curve(sign_extend(word(input), 4)); };
  CHECK(Puzzle{operand, curve(-1'234'567'890)}.reaches(curve(-1'234'567'890)));
}

TEST_CASE("a curve is solved just short of an overflow, or of a change of sign") {
  const auto cube = [](std::uint64_t x) { return x * x * x + x; };
  const auto of_word = [&](ByteView input) { return cube(word(input)); };
  CHECK(Puzzle{of_word, cube(2'400'001)}.reaches(cube(2'400'001)));
  const auto of_short = [&](ByteView input) {
    return cube(static_cast<std::uint64_t>(sign_extend(word(input), 2)));
  };
  CHECK(Puzzle{of_short, cube(32'700)}.reaches(cube(32'700)));
}

TEST_CASE("two words made at random and tested at once, as by an inlined memcmp, are solved") {
  CHECK(rc::check([] {
    const Field first{between(0, 8), std::size_t{4} << between(0, 1)};
    const Field second{first.end(), first.size};
    const auto key = *rc::gen::container<Bytes>(
        32, rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<std::uint8_t>()));
    const Puzzle puzzle{[=](ByteView input) {
                          return (first.read(input) ^ first.read(key)) |
                                 (second.read(input) ^ second.read(key));
                        },
                        0, first.size, Relation::equality, any_seed()};
    RC_ASSERT(puzzle.solved());
  }));
}

TEST_CASE("a slope is an exact fraction, whatever the spacing of the samples") {
  const Condition condition{.width = 4, .samples = {{3, 102}, {9, 106}, {30, 120}}};
  const std::optional<ModularLine> line = fit_line(condition, 0);
  REQUIRE(line);
  CHECK((line->rise == 2 && line->run == 3));
  CHECK_FALSE(fit_line({.width = 4, .samples = {{3, 102}, {9, 106}, {30, 121}}}, 0));
}

TEST_CASE("an equality pins its field, and an inequality bounds its top byte") {
  const SearchResult equal = Puzzle{word, 0x3d34, 4}.search_at(0);
  REQUIRE(equal.solutions.size() == 1);
  CHECK(equal.solutions[0].constraint.at(1) == ByteInterval{0x3d, 0x3d});

  const SearchResult order = Puzzle{word, 0x3d34, 4, Relation::unsigned_order}.search_at(0);
  REQUIRE(order.solutions.size() == 3);
  CHECK(order.solutions[1].constraint.at(1) == ByteInterval{0x3d, 0xff});
  CHECK(order.seed_constraint.at(1) == ByteInterval{0, 0x3d});
  CHECK_FALSE(order.seed_constraint.at(0));
}

TEST_CASE("a hash is not taken for solved") {
  const Puzzle puzzle{[](ByteView input) { return content_hash(input); }, 0x1234'5678'9abc'def0};
  for (std::size_t offset = 0; offset < puzzle.seed.size(); ++offset) {
    CHECK(puzzle.search_at(offset).solutions.empty());
  }
}

}  // namespace
}  // namespace braid::test
