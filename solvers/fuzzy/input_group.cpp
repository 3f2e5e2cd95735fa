#include <braid/solvers/fuzzy/input_group.hpp>

#include <algorithm>

namespace braid::solvers {
namespace {

// The simplifier has already turned shifts, sums and ors of disjoint bytes into `concat`. Every
// step goes to a narrower expression, so the depth is bounded by the width.
bool collect(Expr e, unsigned shift, InputGroup& group) {
  if (e.is(Op::zero_extend)) return e[0].width() < e.width() && collect(e[0], shift, group);
  if (e.is(Op::concat)) {
    return collect(e[1], shift, group) && collect(e[0], shift + e[1].width(), group);
  }
  if (!e.is(Op::input)) return e.is_constant();
  if (std::ranges::count(group.members, e.byte(), &InputGroup::Member::byte) > 0) return false;
  group.members.push_back({e.byte(), shift});
  return true;
}

}  // namespace

std::optional<InputGroup> as_input_group(Expr e) {
  InputGroup group{e, {}};
  if (!collect(e, 0, group) || group.members.empty()) return {};
  return group;
}

}  // namespace braid::solvers
