// Rank statistics, which assume nothing about how results are distributed. A sample may hold
// infinity for a trial in which the event never came. Such trials tie, behind all others.
#pragma once

#include <cstddef>
#include <limits>
#include <vector>

namespace braid::ablate {

using Sample = std::vector<double>;  // Not empty.

inline constexpr double significance_level = 0.05;
inline constexpr double never = std::numeric_limits<double>::infinity();

struct Median {
  double value = 0;
  // Two order statistics that hold the true median with this confidence. It is at least 95% from
  // six values on; below that, they are the least and the greatest.
  double low = 0;
  double high = 0;
  double confidence = 0;
};

[[nodiscard]] Median median_of(Sample sample);

// Mann and Whitney's test, two-sided.
struct RankTest {
  double u = 0;  // The pairs in which the first sample's value is greater. A tie counts half.
  double p = 1;
  double a12 = 0.5;  // Vargha and Delaney's effect size: u as a share of all pairs.
  bool exact = true;
};

// Up to this many values in all, p is counted over every way to divide them, ties included. Beyond,
// it is from the normal distribution, with corrections for ties and for continuity.
inline constexpr std::size_t largest_exact_test = 100;

[[nodiscard]] RankTest rank_test(const Sample& first, const Sample& second,
                                 std::size_t exact_up_to = largest_exact_test);

// The p of samples of these sizes that do not overlap.
[[nodiscard]] double least_p(std::size_t first, std::size_t second);

// The fewest trials of each variant with which one of so many comparisons can be significant.
[[nodiscard]] std::size_t fewest_trials(std::size_t comparisons);

// Holm's adjusted p-values, in the same order.
[[nodiscard]] std::vector<double> holm(const std::vector<double>& p_values);

// Friedman's test, of whether some treatments rank higher than others throughout the blocks.
struct FriedmanTest {
  std::vector<double> mean_ranks;  // The least value of a block has rank 1, and ties share theirs.
  double chi_square = 0;           // Corrected for ties.
  double p = 1;
  bool exact = false;  // So it is for up to 4 treatments in up to 12 blocks.
};

// Each block has one value for each treatment.
[[nodiscard]] FriedmanTest friedman_test(const std::vector<Sample>& blocks);

// The chance that a chi-square variable is at least `value`.
[[nodiscard]] double chi_square_tail(double value, std::size_t degrees);

}  // namespace braid::ablate
