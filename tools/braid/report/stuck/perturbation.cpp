#include "report/stuck/perturbation.hpp"

#include <algorithm>
#include <deque>

#include <braid/base/random.hpp>

namespace braid::report {
namespace {

using operands::Effect;

struct Stretch {
  std::size_t begin = 0;
  std::size_t end = 0;
  bool suspect = false;  // Changing the range that it is half of changed the value.
};

// Any one change can leave the value as it was, or lose the path. So a range is changed at random
// and then in all bits. A single byte also has its lowest bit flipped, which keeps a digit a digit.
std::optional<Effect> effect_of(Stretch stretch, const Bytes& input, const Experiment& experiment) {
  Random random(mix(stretch.begin, stretch.end));
  const bool single = stretch.end - stretch.begin == 1;
  Effect worst = Effect::none;
  for (const std::size_t mask : {0U, 0xffU, 1U}) {
    Bytes changed = input;
    for (std::size_t offset = stretch.begin; offset < stretch.end; ++offset) {
      changed[offset] ^= static_cast<std::uint8_t>(mask != 0 ? mask : random.between(1, 0xff));
    }
    const std::optional<Effect> effect = experiment(changed);
    if (!effect || effect == Effect::changed) return effect;
    worst = std::max(worst, *effect);
    if (!single && (worst == Effect::not_reached || mask == 0xff)) break;
  }
  return worst;
}

}  // namespace

Dependence perturb(const Bytes& input, const Experiment& experiment) {
  Dependence found;
  Bytes longer = input;
  longer.push_back('1');
  found.on_length = experiment(longer) == Effect::changed;

  std::deque<Stretch> stretches;
  if (!input.empty()) stretches.push_back({0, input.size()});
  for (; !stretches.empty(); stretches.pop_front()) {
    const auto [begin, end, suspect] = stretches.front();
    const std::optional<Effect> effect = effect_of(stretches.front(), input, experiment);
    if (!effect) {
      found.approximate = true;
      for (std::size_t offset = begin; suspect && offset < end; ++offset) {
        found.bytes.push_back(offset);
      }
    } else if (end - begin == 1) {
      if (effect == Effect::changed) found.bytes.push_back(begin);
    } else if (effect != Effect::none) {
      const std::size_t middle = begin + (end - begin) / 2;
      stretches.push_back({begin, middle, effect == Effect::changed});
      stretches.push_back({middle, end, effect == Effect::changed});
    }
  }
  std::ranges::sort(found.bytes);
  return found;
}

}  // namespace braid::report
