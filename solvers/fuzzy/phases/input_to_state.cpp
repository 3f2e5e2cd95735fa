// Where an input group is compared with another value, copies that value into the group. It also
// tries one more and one less, for the strict comparisons and `!=`.
#include <braid/solvers/fuzzy/phases.hpp>
#include <braid/solvers/fuzzy/search.hpp>

namespace braid::solvers::phases {

void input_to_state(Search& search) {
  const auto& relations = search.analysis().input_to_state;
  for (const auto& [group, other] : relations) {
    if (search.finished()) return;
    const Value value = search.value(other);
    const Value step = Value{1} << group.members.front().shift;
    for (const Value variant : {value, value + step, value - step}) search.propose(group, variant);
  }
  if (relations.size() < 2 || search.as_published()) return;
  // Sets all the groups at once, which is what a `memcmp` of several words needs.
  for (const auto& [group, other] : relations) search.set(group, search.value(other));
  search.submit();
}

}  // namespace braid::solvers::phases
