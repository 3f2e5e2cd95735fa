#include <braid/stages/detail/grey/improved/modular_line.hpp>

#include <bit>
#include <numeric>

namespace braid::grey {
namespace {

Wide modulus_of(std::size_t width) { return Wide{mask_of(width)} + 1; }

// The inverse modulo 2^64. Newton's iteration starts with three correct bits and doubles them.
std::uint64_t inverse_of(std::uint64_t odd) {
  std::uint64_t inverse = odd;
  while (odd * inverse != 1) inverse *= 2 - odd * inverse;
  return inverse;
}

bool passes_through(const ModularLine& line, Sample sample) {
  const Wide distance = sample.value - line.origin.value;
  return distance % line.run == 0 && line.operand_after(distance / line.run) == sample.operand;
}

// Between `from` and `to` the operand may wrap once.
std::optional<ModularLine> line_through(Sample from, Sample to, Sample third, std::size_t width) {
  const Wide shortest = sign_extend(to.operand - from.operand, width);
  if (shortest == 0) return std::nullopt;
  const Wide wrapped = shortest + (shortest > 0 ? -modulus_of(width) : modulus_of(width));
  const int run = to.value - from.value;
  std::optional<ModularLine> best;
  for (const Wide rise : {shortest, wrapped}) {
    const int divisor = std::gcd(static_cast<int>(rise % run), run) * (run < 0 ? -1 : 1);
    const ModularLine line{from, rise / divisor, run / divisor, width};
    // If the samples are evenly spaced, both slopes fit, and the simpler one is likelier.
    if (passes_through(line, third) && (!best || line.run < best->run)) best = line;
  }
  return best;
}

}  // namespace

std::optional<ModularLine> fit_line(const Condition& condition, std::uint8_t near) {
  std::optional<ModularLine> best;
  int best_distance = 0;
  for (std::size_t middle = 1; middle + 1 < condition.samples.size(); ++middle) {
    const Sample centre = condition.samples[middle];
    Sample closer = condition.samples[middle - 1];
    Sample farther = condition.samples[middle + 1];
    const int distance = std::abs(closer.value - near) + std::abs(farther.value - near);
    if (best && distance >= best_distance) continue;
    // The closer two samples are, the fewer wraps can hide between them.
    if (centre.value - closer.value > farther.value - centre.value) std::swap(closer, farther);
    if (const auto line = line_through(centre, closer, farther, condition.width)) {
      best = line;
      best_distance = distance;
    }
  }
  return best;
}

std::vector<Wide> solve_equality(const ModularLine& line, std::uint64_t target) {
  const std::uint64_t mask = mask_of(line.width);
  const std::uint64_t rise = static_cast<std::uint64_t>(line.rise) & mask;
  const std::uint64_t gap = (target - line.origin.operand) & mask;
  // Only the odd part of the rise has an inverse, so the gap must share its factors of two.
  const int twos = std::countr_zero(rise);
  if (rise == 0 || std::countr_zero(gap) < twos) return {};
  const Wide forwards = ((gap >> twos) * inverse_of(rise >> twos)) & (mask >> twos);
  const Wide backwards = forwards - (modulus_of(line.width) >> twos);
  if (forwards <= -backwards) return {forwards, backwards};
  return {backwards, forwards};
}

std::vector<Wide> solve_inequality(const ModularLine& line, std::uint64_t target, bool is_signed) {
  const Wide gap = number_of(target, line.width, is_signed) -
                   number_of(line.origin.operand, line.width, is_signed);
  const Wide wrapped = gap + (gap > 0 ? -modulus_of(line.width) : modulus_of(line.width));
  return {gap / line.rise, wrapped / line.rise};
}

}  // namespace braid::grey
