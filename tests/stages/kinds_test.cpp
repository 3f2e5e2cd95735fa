// The algorithms for numerals, floats, lengths and checksums, on targets that are plain functions.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include <doctest/doctest.h>

#include <braid/stages/detail/checksums/checksums.hpp>
#include <braid/stages/detail/numbers/functions.hpp>
#include <braid/stages/detail/numbers/lengths.hpp>
#include <braid/stages/detail/numbers/number_patches.hpp>
#include <braid/stages/detail/numbers/root_search.hpp>
#include <braid/stages/detail/operands/colourise.hpp>
#include <braid/stages/detail/operands/floats.hpp>

namespace braid::test {
namespace {

using namespace operands;

// A target returns true if it is solved. `equal` and `less` are its comparisons.
struct Bench {
  bool equal(CodeLocation site, std::uint64_t left, std::uint64_t right) {
    trace.push_back({site, left, right, 8, Relation::equality, left == right});
    return left == right;
  }
  bool less(CodeLocation site, double left, double right) {
    trace.push_back(
        {site, bits_of(left, 8), bits_of(right, 8), 8, Relation::floating, left < right});
    return left < right;
  }

  Log run(const Bytes& input) {
    ++runs;
    trace.clear();
    solved = target(input) || solved;
    return {trace, {}};
  }

  void start(std::string_view seed) {
    plain = {bytes_of(seed), run(bytes_of(seed))};
    const Bytes input =
        colourise(plain.input, {0, plain.input.size()}, 64, random, [&](const Bytes& candidate) {
          return std::ranges::equal(run(candidate).comparisons, plain.comparisons, {},
                                    &Comparison::holds, &Comparison::holds);
        });
    coloured = {input, run(input)};
    runs = 0;
  }

  std::function<bool(const Bytes&)> target;
  std::vector<Comparison> trace;
  int runs = 0;
  bool solved = false;
  Random random{1};
  Logged plain;
  Logged coloured;
  operands::Runner runner{.log = [this](const Bytes& input) { return run(input); },
                          .log_with_calls = {},
                          .probe =
                              [this](const Bytes& input, ProbeComparison probe) {
                                for (const Comparison& each : run(input).comparisons) {
                                  if (each.site == probe.site && probe.occurrence-- == 0)
                                    return std::optional(each);
                                }
                                return std::optional<Comparison>();
                              },
                          .submit = [this](const Bytes& input) { run(input); },
                          .admit = [](Goal) { return true; }};
};

TEST_CASE("a loop that goes round more often does not put later comparisons out of step") {
  const auto at = [](CodeLocation site, std::uint64_t left) {
    return Comparison{site, left, 0, 4, Relation::equality, false};
  };
  const std::vector one = {at(1, 10), at(1, 11), at(2, 12)};
  const std::vector other = {at(1, 20), at(2, 22)};
  const std::vector<Aligned> pairs = align(one, other);
  CHECK(pairs[0].other->left == 20);
  CHECK(pairs[1].other == pairs[1].one);
  CHECK(pairs[1].occurrence == 1);
  CHECK(pairs[2].other->left == 22);
  CHECK((!pairs[0].is_last && pairs[1].is_last));
}

std::set<std::string> respelt(std::string_view text, std::uint64_t operand, std::uint64_t wanted) {
  const Comparison seen{1, operand, wanted, 4, Relation::equality, false};
  std::set<std::string> results;
  for (const Proposal& proposal :
       number_patches({view_of(text), {&seen, 1}}, {view_of(text), {}})) {
    for (const Patch& patch : proposal.patches)
      results.emplace(text_of(patch.applied_to(view_of(text))));
  }
  return results;
}

TEST_CASE("a numeral is rewritten in its own base, to move what follows or to leave it") {
  CHECK(respelt("w=1234;", 1234, 56) == std::set<std::string>{"w=56;", "w=0056;", "w=56 4;"});
  CHECK(respelt("#1a2b.", 0x1a2b, 0xbeef) == std::set<std::string>{"#beef."});
  CHECK(respelt("0000644 ", 0644, 0755).contains("0000755 "));
  CHECK(respelt("-500,", 0xfffffe0c, 0xffffffff).contains("-1,"));
  CHECK(respelt("20240131", 2024, 1999).contains("19990131"));
  CHECK(respelt("a 7 b", 7, 1000).empty());  // Nothing says that it is that 7.
}

TEST_CASE("a format of scanf gives text that it accepts, and one of printf does not") {
  CHECK(instance_of_format("v%d.%2hx %[a-z]%%") == bytes_of("v31642.16 a%\n"));
  CHECK_FALSE(instance_of_format("%-5d"));
  CHECK_FALSE(instance_of_format("%s"));
  CHECK_FALSE(instance_of_format("100%"));
}

TEST_CASE("a crossing is found exactly, and a straight line takes a handful of runs") {
  const Variable variable{{0, 8}, true};
  int runs = 0;
  const auto crossing = [&](auto function) {
    runs = 0;
    return find_crossing(variable, 1.37L, [&](std::int64_t rank) {
      ++runs;
      return std::optional<Real>(function(real_at(rank, 8)));
    });
  };
  CHECK(crossing([](double x) { return 4 * x + 1000; }).value().root == variable.rank(-250));
  CHECK(runs < 12);
  for (const auto curve :
       {+[](double x) { return std::exp(x) - 1e9; }, +[](double x) { return std::log(x) - 20; },
        +[](double x) { return 1 / x - 1000; }}) {
    const std::vector<std::int64_t> sides = crossing(curve).value().neighbours;
    REQUIRE(sides.size() == 2);
    CHECK(curve(real_at(sides[0], 8)) * curve(real_at(sides[1], 8)) < 0);
    CHECK(sides[1] - sides[0] < 1000);
  }
  CHECK_FALSE(crossing([](double) { return 5.0; }));
  CHECK(runs < 6);
}

TEST_CASE_FIXTURE(Bench, "a narrow window behind arithmetic is hit, wherever the float lies") {
  for (const Field field :
       {Field{8, 4}, Field{13, 8, std::endian::big}, Field{31, 4, std::endian::big}}) {
    target = [&](const Bytes& input) {
      const double scaled = real_of(field.read(input), field.size) * -3.5 + 2;
      return less(1, 977.25, scaled) && scaled < 977.251;
    };
    solved = false;
    start(std::string(64, '\0'));
    std::uint64_t runs_left = 1000;
    CHECK(solve_equations(plain, coloured.input, runner, runs_left, random) == 1);
    CHECK(solved);
  }
}

TEST_CASE_FIXTURE(Bench, "a field that states the size is kept up as the input grows") {
  target = [&](const Bytes& input) {
    return equal(1, Field{2, 2, std::endian::big}.read(input), input.size() - 4) &&
           equal(2, input.size() / 4, 1000);
  };
  start(std::string("id\0\x0cpayload here", 16));
  fit_lengths(plain.input, coloured, {}, {0, 5000}, runner);
  CHECK(solved);
  CHECK(runs < 30);
}

TEST_CASE_FIXTURE(Bench, "no input is made longer than the limit, or loses its fixed bytes") {
  target = [&](const Bytes& input) {
    CHECK((input.size() >= 8 && input.size() <= 100));
    return equal(1, input.size(), 101) || equal(2, input.size(), 7);
  };
  start(std::string(16, 'a'));
  fit_lengths(plain.input, coloured, {}, {8, 100}, runner);
  CHECK_FALSE(solved);
}

struct Summing : Bench {
  void recognise(std::string_view seed) {
    start(seed);
    recognise_checksums({plain, coloured, {}}, checksums, runner, random);
  }
  Bytes mended(const Bytes& input) {
    return checksums.mend(input, {std::vector(checksums.size(), ValidChecks::all)}, runner.log);
  }
  bool sums(CodeLocation site, ByteView input, std::size_t count, Field field) {
    return equal(site, content_hash(input.first(count)) & mask_of(field.size), field.read(input));
  }

  Checksums checksums;
};

TEST_CASE_FIXTURE(Summing, "a failing checksum is recognised, and nested ones are repaired") {
  target = [&](const Bytes& input) {
    return sums(1, input, 20, {20, 4, std::endian::big}) && sums(2, input, 10, {10, 2});
  };
  recognise(std::string(24, 'a'));
  REQUIRE(checksums.size() == 1);
  checksums.add({.site = 2, .size = 2, .ends = {12}});
  solved = false;
  CHECK(text_of(mended(bytes_of("0123456789abcdefghijklmn"))).substr(12, 8) == "cdefghij");
  CHECK(solved);
}

TEST_CASE_FIXTURE(Summing, "a valid checksum in text is recognised, and keeps its width") {
  target = [&](const Bytes& input) {
    const std::string digits(text_of(input).substr(12, 6));
    return equal(1, std::strtoul(digits.c_str(), nullptr, 8),
                 std::accumulate(input.begin(), input.begin() + 12, 0U));
  };
  recognise("AAAAAAAAAAAA001414.");
  CHECK(text_of(mended(bytes_of("AAAAAAAAAAAB001414."))) == "AAAAAAAAAAAB001415.");
}

TEST_CASE_FIXTURE(Summing, "magic numbers and lengths are no checksums, and cost few runs") {
  target = [&](const Bytes& input) {
    return equal(1, Field{0, 4}.read(input), 0x64636261) &&
           equal(2, Field{4, 4}.read(input), 3 * Field{8, 4}.read(input));
  };
  recognise("abcdefghijklmnopqrstuvwxyz");
  CHECK(checksums.size() == 0);
  CHECK(runs < 50);
}

TEST_CASE_FIXTURE(Summing, "a checksum that cannot be repaired is given up") {
  target = [&](const Bytes& input) { return sums(1, input, 16, {12, 4}); };  // It covers itself.
  checksums.add({.site = 1, .size = 4});
  const ValidChecks passed{{ValidChecks::all}};
  for (int mutant = 0; mutant < 1000 && checksums.count_valid(passed) > 0; ++mutant) {
    mended(bytes_of("0123456789abcdef"));
  }
  CHECK(checksums.count_valid(passed) == 0);
}

TEST_CASE_FIXTURE(Summing, "a checksum that mutants hardly ever spoil is given up") {
  target = [&](const Bytes&) { return equal(1, 0x1234, 0x1234); };
  checksums.add({.site = 1, .size = 2});
  const ValidChecks passed{{ValidChecks::all}};
  for (const std::size_t valid : {1U, 0U}) {
    for (int mutant = 0; mutant < 1500; ++mutant) mended(bytes_of("mutant"));
    CHECK(checksums.count_valid(passed) == valid);
  }
}

}  // namespace
}  // namespace braid::test
