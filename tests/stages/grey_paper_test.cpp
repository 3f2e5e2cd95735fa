// The Eclipser paper's algorithms without Braid's additions, on its worked examples.
#include <algorithm>
#include <deque>

#include <doctest/doctest.h>

#include <braid/stages/detail/grey/grey_conc.hpp>
#include <braid/stages/detail/grey/identify.hpp>
#include <braid/stages/detail/grey/linear.hpp>

namespace braid::test {
namespace {

using namespace grey;

using Comparisons = std::vector<Comparison>;

// A program as the comparisons that it makes, and a corpus that keeps every input with a new path.
struct PaperProgram {
  struct Kept {
    Bytes input;
    Seed seed;
  };

  Runner::Result trace(const Bytes& input) {
    runs.push_back(input);
    log = program(input);
    std::vector<bool> path;
    for (const Comparison& comparison : log) path.push_back(comparison.holds);
    if (std::ranges::count(paths, path) > 0) return {log};
    paths.push_back(path);
    return {log, false, &corpus.emplace_back(input, Seed{input.size()}).seed};
  }

  // Algorithm 1. It is given no way to cut a run short, or to back off.
  PathConstraint grey_conc(Kept& kept, std::size_t k, Parameters parameters = {}) {
    const Comparisons own = program(kept.input);
    std::vector<Spawned> executions = {{kept.input[k], own}};
    const auto whole = [this](const Bytes& input) { return trace(input); };
    const Runner runner{whole, whole, {}, {}, {}, {}};
    TraceStore traces;
    Random random(1);
    runs.clear();
    return GreyConc{kept.input, kept.seed, runner, traces, random, counters, parameters}.run(
        {k}, executions);
  }

  std::function<Comparisons(ByteView)> program;
  std::deque<Kept> corpus{};
  std::vector<Bytes> runs{};
  Counters counters{};
  Comparisons log{};
  std::vector<std::vector<bool>> paths{};
};

Comparison equals(CodeLocation site, std::uint64_t left, std::uint64_t right) {
  return {site, left & mask_of(4), right, 4, Relation::equality, (left & mask_of(4)) == right};
}

Comparisons motivating_example(ByteView input) {
  Comparisons made = {equals(1, 2 * Field{0, 4}.read(input) + 1, 31337)};
  if (!made[0].holds) return made;
  const int order = std::clamp(text_of(input.subspan(4)).compare("Bad!"), -1, 1);
  made.push_back(equals(2, static_cast<std::uint64_t>(order), 0));
  return made;
}

TEST_CASE("section III-B: Figure 1 is solved by a line at k = 0 and by binary search at k = 4") {
  PaperProgram paper{motivating_example};
  paper.trace(Bytes(8));
  paper.grey_conc(paper.corpus[0], 0, {.n_spawn = 3});
  REQUIRE(paper.corpus.size() == 2);
  auto& second = paper.corpus[1];
  CHECK(second.input == Bytes{0x34, 0x3d, 0, 0, 0, 0, 0, 0});
  CHECK(second.seed.constraint.at(0) == ByteInterval{0x34, 0x34});
  CHECK(second.seed.constraint.at(1) == ByteInterval{0x3d, 0x3d});
  CHECK_FALSE(second.seed.constraint.at(2));
  CHECK(second.seed.cursors.take(8).offset == 1);

  paper.grey_conc(second, 1);
  CHECK(paper.runs.empty());  // Its interval has one value.

  paper.grey_conc(second, 4, {.n_spawn = 3});
  CHECK(text_of(paper.corpus.back().input) == std::string_view("\x34\x3d\0\0Bad!", 8));
  // The search of two bytes starts midway between 0x4200 and 0x4300.
  CHECK(std::ranges::count(paper.runs, Bytes{0x34, 0x3d, 0, 0, 0x42, 0x80, 0, 0}) == 1);
  CHECK(paper.counters.solved_linear == 1);
  CHECK(paper.counters.solved_monotonic == 1);
}

TEST_CASE("section III-B: 10, 50 and 90 against 21, 101 and 181 give the slope 2") {
  const auto line = find_line({.width = 4, .samples = {{10, 21}, {50, 101}, {90, 181}}}, false);
  REQUIRE(line);
  CHECK((line->rise == 2 && line->run == 1));
  CHECK_FALSE(find_line({.width = 4, .samples = {{10, 21}, {50, 101}, {90, 182}}}, false));
  // Any three samples will do.
  CHECK(find_line({.width = 4, .samples = {{0, 0}, {1, 99}, {6, 4}, {7, 1}, {9, 6}}}, false));
}

TEST_CASE("sections III-C and III-E: Spawn makes N-spawn runs, and Select keeps N-solve") {
  PaperProgram paper{[](ByteView input) {
    Comparisons made;
    for (std::uint64_t round = 0; round < 300; ++round) {
      made.push_back(equals(1, content_hash(input), round));
    }
    return made;
  }};
  paper.trace(Bytes{1});
  paper.grey_conc(paper.corpus[0], 0);
  CHECK(paper.runs.size() == 10);
  CHECK(paper.counters.conditions == 200);
}

TEST_CASE("Figure 3: the byte affects b1 and b3, and nothing after the paths part") {
  const Comparisons one = {equals(1, 5, 9), equals(2, 1, 1), equals(3, 7, 7), equals(4, 5, 0)};
  const Comparisons other = {equals(1, 6, 9), equals(2, 1, 1), equals(3, 8, 7), equals(5, 6, 0)};
  const std::vector<Spawned> executions = {{5, one}, {6, other}};
  const auto conditions = identify(executions, 2, [](Goal) { return true; });
  REQUIRE(conditions.size() == 2);
  CHECK((conditions[0].site == 1 && conditions[1].site == 3));
}

// Whether Algorithm 1 at byte k gives the operand the value that it has for `answer`.
bool paper_solves(const std::function<std::uint64_t(ByteView)>& operand, const Bytes& answer,
                  std::size_t k, const Bytes& seed = Bytes(20)) {
  const std::uint64_t target = operand(answer);
  PaperProgram paper{[&](ByteView input) {
    const std::uint64_t value = operand(input);
    return Comparisons{{1, value, target, 8, Relation::equality, value == target}};
  }};
  paper.trace(seed);
  paper.grey_conc(paper.corpus[0], k);
  return paper.corpus.size() == 2;
}

TEST_CASE("Figure 5: a line is solved in each of seven fields, whatever the seed holds") {
  const std::vector<Field> fields = seven_fields(8);
  CHECK(fields.size() == 7);
  CHECK(seven_fields(1).size() == 5);
  for (const Field field : fields) {
    CHECK(field.position_of(0) == 8);
    const auto operand = [=](ByteView input) { return 7 - 3 * field.read(input); };
    Bytes answer(20);
    field.write(answer, 0x1122'3344'5566'7758);
    CHECK(paper_solves(operand, answer, 8, Bytes(20, 1)));
  }
}

TEST_CASE("Figure 4: a monotonic function of two bytes is solved, in either order") {
  for (const std::endian order : {std::endian::big, std::endian::little}) {
    const Field field{3, 2, order};
    const auto operand = [=](ByteView input) { return ~(field.read(input) * field.read(input)); };
    Bytes answer(20);
    field.write(answer, 12345);
    CHECK(paper_solves(operand, answer, field.position_of(1)));
  }
}

TEST_CASE("the paper's Search stops at 8 bytes, and neither wraps nor lengthens the seed") {
  const auto spells = [](std::string_view key, std::size_t room) {
    const auto order = [=](ByteView input) {
      const int sign = std::clamp(text_of(input).substr(0, key.size()).compare(key), -1, 1);
      return static_cast<std::uint64_t>(sign);
    };
    return paper_solves(order, Bytes(key.begin(), key.end()), 0, Bytes(room));
  };
  CHECK(spells("Eclipser", 20));
  CHECK_FALSE(spells("Eclipser!", 20));
  CHECK_FALSE(spells("Eclipser", 7));
  const auto wraps = [](ByteView input) { return Field{0, 8}.read(input) * 0x9e37'79b9; };
  CHECK_FALSE(paper_solves(wraps, Bytes(20, 0x77), 0));
}

TEST_CASE("section IV-C: an inequality gives one seed, and bounds the top byte of both") {
  for (const bool is_linear : {true, false}) {
    CAPTURE(is_linear);
    // The line is in the low byte of a little-endian field, and the curve in the high one.
    const auto curve = [=](std::uint64_t x) { return is_linear ? 3 * x : x * x; };
    PaperProgram paper{[=](ByteView input) {
      const std::uint64_t left = curve(Field{0, 2}.read(input));
      const std::uint64_t right = curve(0x3d34);
      return Comparisons{{1, left, right, 4, Relation::unsigned_order, left > right}};
    }};
    paper.trace(Bytes(2));
    const PathConstraint path = paper.grey_conc(paper.corpus[0], is_linear ? 0 : 1);
    CHECK(path.at(1) == ByteInterval{0, 0x3d + 1});
    CHECK_FALSE(path.at(0));
    REQUIRE(paper.corpus.size() == 2);
    if (!is_linear) continue;  // Spawn has been the first to get there.
    CHECK(paper.corpus[1].input == Bytes{0x35, 0x3d});
    CHECK(paper.corpus[1].seed.constraint.at(1) == ByteInterval{0x3d, 0xff});
  }
}

TEST_CASE("a signed inequality is crossed downwards, from its very bound too") {
  for (const std::uint64_t start : {0x0000U, 0xfc18U}) {
    PaperProgram paper{[](ByteView input) {
      const std::uint64_t left = Field{0, 2}.read(input);
      return Comparisons{
          {1, left, 0xfc18, 2, Relation::signed_order, sign_extend(left, 2) < -1000}};
    }};
    Bytes seed(2);
    Field{0, 2}.write(seed, start);
    paper.trace(seed);
    paper.grey_conc(paper.corpus[0], 0);
    CHECK(paper.runs.back() == Bytes{0x17, 0xfc});
  }
}

}  // namespace
}  // namespace braid::test
