#include <braid/stages/influence.hpp>

#include <deque>

namespace braid::operands {

std::vector<std::size_t> influences(const Bytes& input, const InfluenceSearch& search,
                                    Random& random) {
  using Stretch = std::pair<std::size_t, std::size_t>;
  std::deque<Stretch> stretches = {{0, input.size()}};
  std::vector<std::size_t> found;
  Bytes changed;
  for (std::size_t runs = 0;
       runs < search.max_runs && !stretches.empty() && found.size() < search.wanted; ++runs) {
    const auto [begin, end] = stretches.front();
    stretches.pop_front();
    changed = input;
    for (std::size_t offset = begin; offset < end; ++offset)
      changed[offset] = search.change(offset);
    const Effect effect = search.effect(changed);
    if (effect == Effect::changed && end - begin == 1) found.push_back(begin);
    if (effect == Effect::none || end - begin <= 1) continue;

    const std::size_t middle = begin + (end - begin) / 2;
    Stretch first{begin, middle};
    Stretch second{middle, end};
    if (random.one_in(2)) std::swap(first, second);
    // A range that changed the operand is searched depth first. One that only lost the path waits.
    stretches.insert(effect == Effect::changed ? stretches.begin() : stretches.end(),
                     {first, second});
  }
  return found;
}

}  // namespace braid::operands
