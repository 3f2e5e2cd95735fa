// Finds out which feedback in `Report` has objected to a run that ended well.
#pragma once

#include <string>

#include <braid/framework/loop/part_tree.hpp>

namespace braid::framework::loop {

struct Objection {
  std::string oracle;  // Empty if no feedback with a name has objected.
  std::string reason;
};

template <class Part>
concept Oracle = !Composite<Part> && !requires { requires !Part::is_oracle; };

// Whether `part` has oracles, and all are switched off. What is left of `Crashed{} && NewEdges{}`
// would report every new edge.
template <class Part>
bool has_lost_its_oracles(Part& part) {
  bool has_one = false;
  walk(part, [&]<class Each>(Each& /*each*/) { has_one = has_one || Oracle<Each>; });
  return !has_one &&
         []<class... All>(Types<All...>) { return (... || Oracle<All>); }(AllParts<Part>{});
}

// The first oracle within `part` that wants the run, and whose side of each expression does too.
template <class Part>
Objection objection_to(const auto& run, Part& part) {
  Objection found;
  if constexpr (Composite<Part>) {
    part.parts.for_each([&](auto& slot) {
      if (found.oracle.empty() && slot.enabled && slot.part.judge(run) != Interest::none) {
        found = objection_to(run, slot.part);
      }
    });
  } else if constexpr (Named<Part> && Oracle<Part>) {
    found.oracle = Part::name;
    if constexpr (requires { part.describe(run); }) found.reason = part.describe(run);
  }
  return found;
}

}  // namespace braid::framework::loop
