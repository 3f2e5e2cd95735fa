#include "ablate/results/statistics.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <numeric>
#include <tuple>

#include <doctest/doctest.h>

#include <braid/base/random.hpp>

#include "ablate/results/survival.hpp"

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

// Times of remission under 6-MP, in weeks: the usual first example of survival analysis.
TEST_CASE("Kaplan and Meier's curve and its band have the known values for Freireich's trial") {
  std::vector<Observation> weeks;
  for (const double week : {6, 6, 6, 7, 10, 13, 16, 22, 23}) weeks.push_back({week, true});
  for (const double week : {6, 9, 10, 11, 17, 19, 20, 25, 32, 32, 34, 35}) weeks.push_back({week});
  const Survival survival = kaplan_meier(weeks);
  REQUIRE(survival.steps.size() == 7);
  const auto thousandths = [&](std::size_t index) {
    const Survival::Step& step = survival.steps[index];
    return Sample{std::round(1000 * step.share), std::round(1000 * step.low),
                  std::round(1000 * step.high)};
  };
  CHECK(thousandths(0) == Sample{857, 620, 952});
  CHECK(thousandths(2) == Sample{753, 503, 889});
  CHECK(thousandths(6) == Sample{448, 188, 680});
  CHECK(survival.steps[2].at_risk == 15);
  CHECK(survival.median() == 23);
  CHECK(survival.restricted_mean(35) == doctest::Approx(23.29).epsilon(0.001));
}

TEST_CASE("Friedman's test has the known values, with and without ties") {
  // Twelve gardeners rank four grasses.
  const FriedmanTest grasses = friedman_test({{4, 3, 2, 1},
                                              {4, 2, 3, 1},
                                              {3, 1.5, 1.5, 4},
                                              {3, 1, 2, 4},
                                              {4, 2, 1, 3},
                                              {2, 2, 2, 4},
                                              {1, 3, 2, 4},
                                              {2, 4, 1, 3},
                                              {3.5, 1, 2, 3.5},
                                              {4, 1, 3, 2},
                                              {4, 2, 3, 1},
                                              {3.5, 1, 2, 3.5}});
  CHECK(grasses.chi_square == doctest::Approx(8.097).epsilon(0.0001));
  CHECK(grasses.mean_ranks[1] == near(23.5 / 12));

  const Sample order = {1, 2, never};
  CHECK(friedman_test({order, order, order}).p == near(1.0 / 36));
  CHECK(friedman_test({order, order, order, {2, 1, 3}}).p == near(1.0 / 24));
  CHECK(friedman_test({{5, 5}, {7, 7}}).p == 1);
  CHECK(friedman_test(std::vector(13, order)).p == near(std::exp(-13)));
  for (const auto& [degrees, critical] :
       {std::pair{1U, 3.841459}, {2U, 5.991465}, {3U, 7.814728}, {10U, 18.307038}}) {
    CHECK(chi_square_tail(critical, degrees) == doctest::Approx(0.05).epsilon(1e-6));
  }
}

TEST_CASE("more comparisons need more trials") {
  CHECK(least_p(4, 5) == near(rank_test(counting(4), counting(5, 10)).p));
  CHECK(fewest_trials(1) == 4);
  CHECK(fewest_trials(6) == 5);
  CHECK(fewest_trials(7) == 6);
}

}  // namespace
}  // namespace braid::ablate
