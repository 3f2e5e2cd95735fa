#include "ablate/results/survival.hpp"

#include <algorithm>
#include <cmath>

#include "ablate/results/statistics.hpp"

namespace braid::ablate {
namespace {

constexpr double normal_quantile = 1.959963984540054;  // Of 97.5%.
constexpr double rounding_error = 1e-9;

}  // namespace

std::size_t Survival::found() const {
  std::size_t sum = 0;
  for (const Step& step : steps) sum += step.found;
  return sum;
}

double Survival::median() const {
  const auto first_below = [&](double share) {
    const auto step = std::ranges::find_if(steps, [&](auto& each) { return each.share < share; });
    return step == steps.end() ? never : step->moment;
  };
  // Where the curve stays at exactly a half, the median is the middle of that stretch.
  return (first_below(0.5 + rounding_error) + first_below(0.5 - rounding_error)) / 2;
}

double Survival::restricted_mean(double end) const {
  double area = 0;
  Step last;
  for (const Step& step : steps) {
    if (step.moment > end) break;
    area += last.share * (step.moment - last.moment);
    last = step;
  }
  return area + last.share * (end - last.moment);
}

Survival kaplan_meier(std::vector<Observation> observations) {
  std::ranges::sort(observations, {}, &Observation::moment);
  Survival survival{observations.size(), {}};
  double share = 1;
  double greenwood = 0;
  for (auto first = observations.begin(); first != observations.end();) {
    const auto same =
        std::ranges::equal_range(observations, first->moment, {}, &Observation::moment);
    const auto at_risk = static_cast<double>(observations.end() - first);
    const auto found = static_cast<double>(std::ranges::count(same, true, &Observation::found));
    if (found > 0) {
      share *= 1 - found / at_risk;
      if (found < at_risk) greenwood += found / (at_risk * (at_risk - found));
      const double power =
          share > 0 ? std::exp(normal_quantile * std::sqrt(greenwood) / -std::log(share)) : 1;
      survival.steps.push_back({first->moment, static_cast<std::size_t>(at_risk),
                                static_cast<std::size_t>(found), share, std::pow(share, power),
                                std::pow(share, 1 / power)});
    }
    first = same.end();
  }
  return survival;
}

}  // namespace braid::ablate
