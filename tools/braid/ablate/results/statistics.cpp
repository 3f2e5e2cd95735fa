#include "ablate/results/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace braid::ablate {
namespace {

double real(std::size_t count) { return static_cast<double>(count); }

// Twice the value's rank, from 1. Equal values share the mean of their ranks, so this is whole.
std::size_t double_rank(const Sample& sorted, double value) {
  const auto [begin, end] = std::ranges::equal_range(sorted, value);
  return static_cast<std::size_t>((begin - sorted.begin()) + (end - sorted.begin()) + 1);
}

// Of all ways to choose `size` of the values, the share whose U is at least so far from its mean.
double exact_p(const Sample& sorted, std::size_t size, double distance) {
  const std::size_t largest_sum = 2 * size * sorted.size();
  std::vector ways(size + 1, std::vector<double>(largest_sum + 1));  // By count and sum of ranks.
  ways[0][0] = 1;
  for (const double value : sorted) {
    const std::size_t rank = double_rank(sorted, value);
    for (std::size_t count = size; count > 0; --count) {
      for (std::size_t sum = rank; sum <= count * rank; ++sum) {
        ways[count][sum] += ways[count - 1][sum - rank];
      }
    }
  }
  const double mean = real(size * (sorted.size() + 1));
  double extreme = 0;
  double all = 0;
  for (std::size_t sum = 0; sum <= largest_sum; ++sum) {
    all += ways[size][sum];
    if (std::abs(real(sum) - mean) >= 2 * distance) extreme += ways[size][sum];
  }
  return extreme / all;
}

double normal_p(const Sample& sorted, double pairs, double distance) {
  if (distance <= 0.5) return 1;
  double ties = 0;
  for (const double value : sorted) {
    const double equals = real(std::ranges::equal_range(sorted, value).size());
    ties += equals * equals - 1;
  }
  const double count = real(sorted.size());
  const double variance = pairs / 12 * (count + 1 - ties / (count * (count - 1)));
  return std::erfc((distance - 0.5) / std::sqrt(2 * variance));
}

using Ranks = std::vector<std::size_t>;  // Doubled.

std::size_t sum_of_squares(const Ranks& ranks) {
  return std::inner_product(ranks.begin(), ranks.end(), ranks.begin(), std::size_t{0});
}

// Of all ways to shuffle each block, the share whose sums of ranks are at least as uneven.
double exact_friedman_p(const std::vector<Ranks>& blocks, const Ranks& observed) {
  std::map<Ranks, double> ways = {{Ranks(observed.size()), 1}};  // By the sums, sorted.
  for (Ranks block : blocks) {
    std::ranges::sort(block);
    std::map<Ranks, double> next;
    do {
      for (const auto& [before, count] : ways) {
        Ranks sums = before;
        std::ranges::transform(sums, block, sums.begin(), std::plus{});
        std::ranges::sort(sums);
        next[sums] += count;
      }
    } while (std::ranges::next_permutation(block).found);
    ways = std::move(next);
  }
  double extreme = 0;
  double all = 0;
  for (const auto& [sums, count] : ways) {
    all += count;
    if (sum_of_squares(sums) >= sum_of_squares(observed)) extreme += count;
  }
  return extreme / all;
}

}  // namespace

Median median_of(Sample sample) {
  std::ranges::sort(sample);
  const std::size_t count = sample.size();
  // How many values lie below the true median is binomial. `tail` is the chance of at most `outer`.
  std::size_t outer = 0;
  double term = std::exp2(-real(count));
  double tail = term;
  while (true) {
    term *= real(count - outer) / real(outer + 1);
    if (2 * (tail + term) > significance_level) break;
    tail += term;
    ++outer;
  }
  return {(sample[(count - 1) / 2] + sample[count / 2]) / 2, sample[outer],
          sample[count - 1 - outer], 1 - 2 * tail};
}

RankTest rank_test(const Sample& first, const Sample& second, std::size_t exact_up_to) {
  Sample sorted = first;
  sorted.insert(sorted.end(), second.begin(), second.end());
  std::ranges::sort(sorted);

  std::size_t double_sum = 0;
  for (const double value : first) double_sum += double_rank(sorted, value);
  const double u = real(double_sum - first.size() * (first.size() + 1)) / 2;
  const double pairs = real(first.size() * second.size());
  const double distance = std::abs(u - pairs / 2);
  const bool exact = sorted.size() <= exact_up_to;
  return {u,
          exact ? exact_p(sorted, std::min(first.size(), second.size()), distance)
                : normal_p(sorted, pairs, distance),
          u / pairs, exact};
}

double least_p(std::size_t first, std::size_t second) {
  double p = 2;
  for (std::size_t step = 1; step <= first; ++step) p *= real(step) / real(second + step);
  return std::min(p, 1.0);
}

std::size_t fewest_trials(std::size_t comparisons) {
  std::size_t trials = 1;
  while (least_p(trials, trials) * real(comparisons) > significance_level) ++trials;
  return trials;
}

std::vector<double> holm(const std::vector<double>& p_values) {
  std::vector<std::size_t> order(p_values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t index) { return p_values[index]; });

  std::vector<double> adjusted(p_values.size());
  double floor = 0;
  std::size_t left = order.size();
  for (const std::size_t index : order) {
    adjusted[index] = floor = std::clamp(real(left--) * p_values[index], floor, 1.0);
  }
  return adjusted;
}

FriedmanTest friedman_test(const std::vector<Sample>& blocks) {
  const std::size_t treatments = blocks.front().size();
  const double middle = real(treatments + 1);
  std::vector<Ranks> ranks;
  Ranks sums(treatments);
  double within = 0;
  for (const Sample& block : blocks) {
    Sample sorted = block;
    std::ranges::sort(sorted);
    Ranks& own = ranks.emplace_back();
    for (std::size_t index = 0; index < treatments; ++index) {
      sums[index] += own.emplace_back(double_rank(sorted, block[index]));
      within += std::pow(real(own.back()) - middle, 2);
    }
  }
  FriedmanTest test;
  double between = 0;
  for (const std::size_t sum : sums) {
    test.mean_ranks.push_back(real(sum) / 2 / real(blocks.size()));
    between += std::pow(real(sum) - middle * real(blocks.size()), 2);
  }
  if (within > 0) test.chi_square = real(treatments - 1) * between / within;
  test.exact = treatments <= 4 && blocks.size() <= 12;
  test.p =
      test.exact ? exact_friedman_p(ranks, sums) : chi_square_tail(test.chi_square, treatments - 1);
  return test;
}

double chi_square_tail(double value, std::size_t degrees) {
  if (value <= 0) return 1;
  // Each two more degrees of freedom add a term to the tail of one or none.
  const double half = value / 2;
  double tail = degrees % 2 == 1 ? std::erfc(std::sqrt(half)) : 0;
  for (std::size_t known = degrees % 2; known < degrees; known += 2) {
    const double shape = real(known) / 2;
    tail += std::exp(shape * std::log(half) - half - std::lgamma(shape + 1));
  }
  return std::min(tail, 1.0);
}

}  // namespace braid::ablate
