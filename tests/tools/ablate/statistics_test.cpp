#include "ablate/results/statistics.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <tuple>

#include <doctest/doctest.h>

#include <braid/base/random.hpp>

namespace braid::ablate {
namespace {

doctest::Approx near(double value) { return doctest::Approx(value).epsilon(1e-11); }

Sample counting(std::size_t size, double from = 1) {
  Sample sample(size);
  std::iota(sample.begin(), sample.end(), from);
  return sample;
}

double wins(const Sample& first, const Sample& second) {
  double u = 0;
  for (const double one : first) {
    for (const double other : second) u += one > other ? 1 : one == other ? 0.5 : 0;
  }
  return u;
}

TEST_CASE("the ages at diagnosis in the manual of SciPy's mannwhitneyu") {
  const Sample males = {19, 22, 16, 29, 24};
  const Sample females = {20, 11, 17, 12};
  CHECK(rank_test(males, females).u == 17);
  CHECK(rank_test(males, females).p == near(0.1111111111111111));
  CHECK(rank_test(females, males).p == near(0.1111111111111111));
  CHECK(rank_test(males, females, 0).p == near(0.11134688653314041));
}

TEST_CASE("the race of six tortoises and six hares in Wikipedia's 'Mann-Whitney U test'") {
  const Sample tortoises = {12, 6, 5, 4, 3, 2};
  const Sample hares = {11, 10, 9, 8, 7, 1};
  CHECK(rank_test(tortoises, hares).u == 11);
  CHECK(rank_test(hares, tortoises).u == 25);
  // Vargha and Delaney's formula 14, as the R package effsize gives it, from a rank sum of 32.
  CHECK(rank_test(tortoises, hares).a12 == near((32.0 / 6 - (6 + 1) / 2.0) / 6));
}

TEST_CASE("ties in the normal approximation give what SciPy's tests quote from R's wilcox.test") {
  const RankTest test = rank_test({1, 2, 3, 4}, {1, 2, 3, 4, 5}, 0);
  CHECK(test.u == 8);
  CHECK(test.p == near(0.7086240584439));
  CHECK(rank_test({1, 2, 3, 4}, {1, 1.99, 3, 3.99, 5}, 0).p == near(0.9017048037317));
}

TEST_CASE("Mann and Whitney's table for five against five, as SciPy's tests quote it") {
  const Sample one_sided = {0.004, 0.008, 0.016, 0.028, 0.048, 0.075};
  for (std::size_t u = 0; u < one_sided.size(); ++u) {
    const RankTest test = rank_test({-4, -3, -2, -1, static_cast<double>(u) + 0.5}, counting(5));
    CHECK(test.u == static_cast<double>(u));
    CHECK(std::abs(test.p / 2 - one_sided[u]) < 0.0005);
  }
}

TEST_CASE(
    "with ties and trials that never end, p is the share of all divisions that are as extreme") {
  Random random(1);
  for (int round = 0; round < 40; ++round) {
    const Sample values = {1, 2, 3, std::numeric_limits<double>::infinity()};
    Sample all(random.between(2, 11));
    for (double& each : all) each = random.pick(values);
    const auto divide = [&](unsigned chosen) {
      std::pair<Sample, Sample> sides;
      for (std::size_t at = 0; at < all.size(); ++at) {
        ((chosen >> at & 1) != 0 ? sides.first : sides.second).push_back(all[at]);
      }
      return sides;
    };
    const unsigned actual = (1U << random.between(1, all.size() - 1)) - 1;
    const auto [first, second] = divide(actual);
    const double mean = static_cast<double>(first.size() * second.size()) / 2;
    double extreme = 0;
    double divisions = 0;
    for (unsigned chosen = 0; chosen < 1U << all.size(); ++chosen) {
      if (std::popcount(chosen) != std::popcount(actual)) continue;
      ++divisions;
      if (std::abs(std::apply(wins, divide(chosen)) - mean) >= std::abs(wins(first, second) - mean))
        ++extreme;
    }
    CHECK(rank_test(first, second).u == wins(first, second));
    CHECK(rank_test(first, second).p == near(extreme / divisions));
  }
}

TEST_CASE("equal samples of any size are even, and the two methods meet") {
  for (const std::size_t size : {1U, 5U, 50U, 1000U}) {
    for (const Sample& sample : {Sample(size, 7), counting(size)}) {
      CHECK(rank_test(sample, sample).p == near(1));
      CHECK(rank_test(sample, sample).a12 == 0.5);
    }
  }
  const RankTest exact = rank_test(counting(50), counting(50, 6.5));
  CHECK(exact.exact);
  CHECK(std::abs(exact.p - rank_test(counting(50), counting(50, 6.5), 0).p) < 0.001);
}

TEST_CASE("the four hypotheses in Wikipedia's 'Holm-Bonferroni method': the first and last fall") {
  const std::vector<double> adjusted = holm({0.01, 0.03, 0.04, 0.005});
  const std::vector<double> expected = {0.03, 0.06, 0.06, 0.02};
  for (std::size_t index = 0; index < 4; ++index) CHECK(adjusted[index] == near(expected[index]));
  CHECK(holm({0.6, 0.7}) == std::vector<double>{1, 1});
}

TEST_CASE("a median's interval is the narrowest pair of order statistics with 95%") {
  const Median ten = median_of(counting(10));
  CHECK(ten.value == 5.5);
  CHECK(std::pair(ten.low, ten.high) == std::pair(2.0, 9.0));
  CHECK(ten.confidence == near(1 - 2 * 11.0 / 1024));
  CHECK(median_of(counting(100)).low == 40);
  CHECK(median_of(counting(1000)).high == 532);
  CHECK(median_of({3, 1, 2}).confidence == 0.75);
  CHECK(median_of({4}).low == 4);
}

TEST_CASE("more comparisons need more trials") {
  CHECK(least_p(4, 5) == near(rank_test(counting(4), counting(5, 10)).p));
  CHECK(fewest_trials(1) == 4);
  CHECK(fewest_trials(6) == 5);
  CHECK(fewest_trials(7) == 6);
}

}  // namespace
}  // namespace braid::ablate
