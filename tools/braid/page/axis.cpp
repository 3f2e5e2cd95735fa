#include "page/axis.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include <fmt/core.h>

#include <braid/base/text.hpp>

namespace braid::page {
namespace {

constexpr double most_steps = 6;
constexpr double day = 86'400;

struct Multiple {
  double size;
  std::string_view suffix;
};

constexpr std::array<Multiple, 5> of_numbers = {
    {{1e12, "T"}, {1e9, "G"}, {1e6, "M"}, {1e3, "k"}, {1, ""}}};
constexpr std::array<Multiple, 4> of_seconds = {
    {{day, " d"}, {3600, " h"}, {60, " min"}, {1, " s"}}};
constexpr std::array<double, 14> clock_steps = {10,  15,   30,   60,   120,    300,    600,
                                                900, 1800, 3600, 7200, 10'800, 21'600, 43'200};

// 1, 2 or 5 times a power of ten.
double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least * (1 - 1e-9)) return factor * power;
  }
  return 10 * power;
}

double step_for(double span, Unit unit) {
  const double least = span / most_steps;
  if (unit == Unit::count) return std::max(1.0, round_step(least));
  if (unit != Unit::seconds || least <= 5) return round_step(least);
  const auto found = std::ranges::lower_bound(clock_steps, least);
  return found != clock_steps.end() ? *found : day * round_step(std::max(1.0, least / day));
}

Multiple multiple_for(double step, double largest, Unit unit) {
  const bool timed = unit == Unit::seconds;
  const auto multiples = timed ? std::span<const Multiple>(of_seconds) : of_numbers;
  const auto found = std::ranges::find_if(multiples, [&](const Multiple& each) {
    return timed ? step >= each.size
                 : largest >= std::max(each.size, 1e4) && step >= each.size / 10;
  });
  return found != multiples.end() ? *found : multiples.back();
}

std::string label_of(double value, double step, Multiple multiple) {
  if (value == 0) return "0";
  const double shown = value / multiple.size;
  const int decimals = -static_cast<int>(std::floor(std::log10(step / multiple.size) + 1e-9));
  if (decimals > 9 || std::abs(shown) >= 1e15) return fmt::format("{:g}", value);
  if (decimals > 0) return fmt::format("{:.{}f}{}", shown, decimals, multiple.suffix);
  return fmt::format("{}{}{}", shown < 0 ? "-" : "",
                     with_commas(static_cast<std::uint64_t>(std::round(std::abs(shown)))),
                     multiple.suffix);
}

}  // namespace

std::vector<Tick> ticks(double low, double high, Unit unit) {
  const double magnitude = std::max(std::abs(low), std::abs(high));
  if (!(high - low > std::max(magnitude * 1e-9, 1e-300)))
    high = low + std::max(1.0, magnitude / 10);
  if (!std::isfinite(2 * (high - low))) return {{0, "0"}, {1, "1"}};

  const double step = step_for(high - low, unit);
  const double first = std::floor(low / step + 1e-9);
  const int steps = static_cast<int>(std::ceil(high / step - 1e-9) - first);
  const double largest = std::max(std::abs(first), std::abs(first + steps)) * step;
  const Multiple multiple = multiple_for(step, largest, unit);
  std::vector<Tick> all;
  for (int index = 0; index <= std::max(steps, 1); ++index) {
    const double value = (first + index) * step;
    all.push_back({value, label_of(value, step, multiple)});
  }
  return all;
}

}  // namespace braid::page
