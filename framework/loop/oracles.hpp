// Finds out which feedback in `Report` has objected to a run that ended well.
#pragma once

#include <string>

#include <braid/framework/loop/part_tree.hpp>

namespace braid::framework::loop {

struct Objection {
  std::string oracle;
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
// With `or_negated`, one that has made a `!` want the run will do.
template <class Part>
Objection first_objection(const auto& run, Part& part, bool or_negated) {
  Objection found;
  if constexpr (Composite<Part>) {
    constexpr bool negates = requires { requires Part::negates; };
    part.parts.for_each([&](auto& slot) {
      if (!found.oracle.empty() || !slot.enabled) return;
      if (negates ? or_negated : slot.part.judge(run) != Interest::none) {
        found = first_objection(run, slot.part, or_negated);
      }
    });
  } else if constexpr (Named<Part> && Oracle<Part>) {
    found.oracle = Part::name;
    if constexpr (requires { part.describe(run); }) found.reason = part.describe(run);
  }
  return found;
}

// For a run that `report` wants. If no feedback with a name is the cause, it is called "report".
Objection objection_to(const auto& run, auto& report) {
  for (const bool or_negated : {false, true}) {
    Objection found = first_objection(run, report, or_negated);
    if (!found.oracle.empty()) return found;
  }
  return {"report", {}};
}

}  // namespace braid::framework::loop
