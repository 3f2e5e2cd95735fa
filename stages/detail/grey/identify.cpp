#include <braid/stages/detail/grey/identify.hpp>

#include <algorithm>

namespace braid::grey {
namespace {

// Traces that have passed the same sites up to `position`.
struct Branch {
  std::vector<const Spawned*> members;
  std::size_t position = 0;

  [[nodiscard]] const Comparison& first() const { return members.front()->trace[position]; }

  [[nodiscard]] bool in_step() const {
    return std::ranges::all_of(members, [this](const Spawned* member) {
      return position < member->trace.size() && member->trace[position].site == first().site;
    });
  }

  [[nodiscard]] bool varies(std::uint64_t Comparison::* side) const {
    return std::ranges::any_of(members, [&](const Spawned* member) {
      return member->trace[position].*side != first().*side;
    });
  }

  // One branch for each site that comes next, in the order of their first members.
  [[nodiscard]] std::vector<Branch> split() const {
    std::vector<Branch> branches;
    for (const Spawned* member : members) {
      if (position == member->trace.size()) continue;
      auto same = std::ranges::find(branches, member->trace[position].site,
                                    [](const Branch& branch) { return branch.first().site; });
      if (same == branches.end()) same = branches.insert(same, {{}, position});
      same->members.push_back(member);
    }
    return branches;
  }
};

// The condition at the branch's position, without its samples.
std::optional<Condition> condition_at(const Branch& branch) {
  const bool left = branch.varies(&Comparison::left);
  const bool right = branch.varies(&Comparison::right);
  const Comparison& first = branch.first();
  if ((!left && !right) || !first.of_integers()) return std::nullopt;
  Condition condition{.site = first.site,
                      .earlier = branch.members.front()->trace.first(branch.position),
                      .width = std::clamp<std::size_t>(first.width, 1, Field::largest_size),
                      .relation = first.relation,
                      .right_varies = !left};
  if (left != right) {
    condition.target = left ? first.right : first.left;
  } else if (first.relation != Relation::equality) {
    condition.relation = Relation::signed_order;  // A difference has a sign.
  }
  return condition;
}

// The result of strcmp is compared with zero for every string. So when the target is zero, the
// goal's value is the byte that would make the operand zero.
Goal goal_of(const Condition& condition, const Branch& branch) {
  if (condition.target != 0) return {condition.site, condition.target};
  const std::uint64_t wanted = branch.members.front()->value - condition.operand_of(branch.first());
  return {condition.site, (wanted & mask_of(condition.width)) <= 0xff ? wanted & 0xff : 0};
}

void add_samples(Condition& condition, const Branch& branch) {
  for (const Spawned* member : branch.members) {
    const Comparison& seen = member->trace[branch.position];
    condition.samples.push_back({member->value, condition.operand_of(seen), seen.holds});
  }
  std::ranges::sort(condition.samples, {}, &Sample::value);
}

}  // namespace

std::vector<Condition> identify(std::span<const Spawned> executions, std::size_t smallest_group,
                                const std::function<bool(Goal)>& wanted) {
  std::vector<Branch> unexplored(1);
  for (const Spawned& execution : executions) unexplored[0].members.push_back(&execution);

  std::vector<Condition> conditions;
  while (!unexplored.empty()) {
    Branch branch = std::move(unexplored.back());
    unexplored.pop_back();
    if (branch.members.size() < smallest_group) continue;
    for (; branch.in_step(); ++branch.position) {
      std::optional<Condition> condition = condition_at(branch);
      if (!condition || !wanted(goal_of(*condition, branch))) continue;
      condition->on_path = branch.members.front() == executions.data();
      add_samples(*condition, branch);
      conditions.push_back(std::move(*condition));
    }
    const std::vector<Branch> branches = branch.split();
    unexplored.insert(unexplored.end(), branches.rbegin(), branches.rend());
  }
  return conditions;
}

}  // namespace braid::grey
