#include <braid/solvers/expr/path.hpp>

#include <algorithm>
#include <string>
#include <unordered_set>
#include <utility>

#include <braid/solvers/expr/build.hpp>
#include <braid/solvers/expr/traverse.hpp>

namespace braid::solvers {
namespace {

bool is_conjunction(Expr e) {
  return e.is(Op::bit_and) || (e.is(Op::bit_not) && e[0].is(Op::bit_or));
}

// The conjuncts of `condition`, without those in any of its parts that `is_known`.
std::vector<Expr> new_conjuncts(Expr condition, auto is_known) {
  std::vector<Expr> found;
  std::unordered_set<ExprId> seen;
  for (std::vector<Expr> stack{condition}; !stack.empty();) {
    const Expr e = stack.back();
    stack.pop_back();
    if (!seen.insert(e.id()).second || is_known(e)) continue;
    if (!is_conjunction(e)) {
      found.push_back(e);
    } else if (e.is(Op::bit_and)) {
      stack.insert(stack.end(), {e[1], e[0]});
    } else {
      stack.insert(stack.end(), {~e[0][1], ~e[0][0]});
    }
  }
  return found;
}

void for_each_conjunct(Expr condition, auto visit) {
  if (!is_conjunction(condition)) return visit(condition);
  std::ranges::for_each(conjuncts(condition), visit);
}

}  // namespace

void require_condition(Expr e) {
  if (e.width() != 1) {
    throw QueryError("a condition must be one bit wide, and this one has " +
                     std::to_string(e.width()) + "; compare it with something");
  }
}

std::vector<Expr> conjuncts(Expr condition) {
  return new_conjuncts(condition, [](Expr /*part*/) { return false; });
}

bool Path::add(Expr condition) {
  const auto is_added = [this](Expr e) { return contains(e) || conjunctions_.contains(e.id()); };
  if (is_added(condition)) return true;
  require_condition(condition);
  static_cast<void>(bytes_if_narrow(condition));  // It throws before anything is added.
  if (seed_.value(condition) == 0) return false;
  if (!is_conjunction(condition)) {
    insert(condition);
    return true;
  }
  for (const Expr piece : new_conjuncts(condition, is_added)) insert(piece);
  conjunctions_.insert(condition.id());
  return true;
}

void Path::insert(Expr constraint) {
  const std::vector<std::uint32_t>* narrow = bytes_if_narrow(constraint);
  if (narrow != nullptr && narrow->empty()) return;
  std::vector<std::uint32_t> of_wide;
  if (narrow == nullptr) of_wide = insert_wide(constraint);
  const std::vector<std::uint32_t>& bytes = narrow != nullptr ? *narrow : of_wide;

  members_.insert(constraint.id(), bytes.front());
  constraints_.push_back(constraint);
  for (const std::uint32_t byte : bytes) {
    bytes_.insert(byte, {.constraints = {}, .parent = byte});
    if (narrow != nullptr) bytes_[byte].constraints.push_back(constraint.id());
  }
  const std::uint32_t root = root_of(bytes.front());
  Byte& component = bytes_[root];
  component.component_size += 1;
  component.component_digest += constraint.digest();
  for (const std::uint32_t byte : bytes) {
    Byte& other = bytes_[root_of(byte)];
    if (&other == &component) continue;
    other.parent = root;
    component.component_size += other.component_size;
    component.component_digest += other.component_digest;
  }
}

// Returns the bytes that it links: the first of any wide constraint's, and those new to them all.
std::vector<std::uint32_t> Path::insert_wide(Expr constraint) {
  std::vector<std::uint32_t> linked;
  if (!wide_.constraints.empty()) linked.push_back(wide_.bytes.keys().front());
  wide_.constraints.push_back(constraint);
  const auto note = [&](Expr e) {
    wide_.terms.insert(e.id());
    if (e.is(Op::input) && wide_.bytes.insert(e.byte())) linked.push_back(e.byte());
  };
  bottom_up(constraint, [&](Expr e) { return wide_.terms.contains(e.id()); }, note);
  return linked;
}

void Path::clear() {
  constraints_.clear();
  members_.clear();
  bytes_.clear();
  conjunctions_.clear();
  wide_ = {};
  whole_ = {};
  ++generation_;
}

bool Path::replace(std::span<const Expr> conditions, Expr branch) {
  const auto add_all = [&] {
    return std::ranges::all_of(conditions, [&](Expr e) { return add(e); });
  };
  const bool extends = is_extended_by(conditions);
  if (!add_all()) return false;
  if (!extends) {
    const Strangers strangers = count_strangers(conditions, branch);
    if (strangers.in_slice > 0) {
      clear();
      static_cast<void>(add_all());
    } else if (strangers.in_all > 0) {
      return true;
    }
  }
  whole_ = {{conditions.begin(), conditions.end()}, constraints_.size()};
  return true;
}

// A file may define each query's path as the last one's and one more condition. This sees that
// without going through the last one again.
bool Path::is_extended_by(std::span<const Expr> conditions) {
  if (whole_.size != constraints_.size()) return false;
  seen_.clear();
  for (const Expr earlier : whole_.conditions) seen_.insert(earlier.id());
  std::unordered_set<ExprId> met;
  const auto is_earlier = [&](Expr e) {
    if (seen_.contains(e.id())) met.insert(e.id());
    return seen_.contains(e.id());
  };
  for (const Expr condition : conditions) {
    if (!is_earlier(condition) && is_conjunction(condition)) new_conjuncts(condition, is_earlier);
  }
  return met.size() == seen_.keys().size();
}

Path::Strangers Path::count_strangers(std::span<const Expr> conditions, Expr branch) {
  const auto roots = roots_of(branch);
  std::size_t strangers = 0;
  for (const std::uint32_t root : roots) strangers += bytes_[root].component_size;
  seen_.clear();
  for (const Expr condition : conditions) {
    for_each_conjunct(condition, [&](Expr piece) {
      if (contains(piece) && seen_.insert(piece.id()) &&
          std::ranges::binary_search(roots, root_of(members_.at(piece.id())))) {
        --strangers;
      }
    });
  }
  terms_compared_ += seen_.keys().size();
  return {.in_slice = strangers, .in_all = constraints_.size() - seen_.keys().size()};
}

Expr Path::pose(std::span<const Expr> conditions, Expr branch) {
  if (replace(conditions, branch)) return branch;
  std::vector<Expr> held;
  Expr goal = branch;
  for (const Expr condition : conditions) {
    for_each_conjunct(condition, [&](Expr piece) {
      if (seed_.value(piece) != 0) return held.push_back(piece);
      goal = goal & piece;
    });
  }
  static_cast<void>(replace(held, goal));
  return goal;
}

std::uint32_t Path::root_of(std::uint32_t byte) {
  while (bytes_.at(byte).parent != byte) {
    Byte& entry = bytes_[byte];
    byte = entry.parent = bytes_.at(entry.parent).parent;
  }
  return byte;
}

std::vector<std::uint32_t> Path::roots_of(Expr e) {
  std::vector<std::uint32_t> roots;
  for (const std::uint32_t byte : bytes_of(e)) {
    if (bytes_.contains(byte)) roots.push_back(root_of(byte));
  }
  std::ranges::sort(roots);
  roots.erase(std::unique(roots.begin(), roots.end()), roots.end());
  return roots;
}

std::vector<Expr> Path::slice(Expr e) {
  std::vector<Expr> found;
  std::unordered_set<std::uint32_t> reached;
  std::unordered_set<ExprId> taken;
  bool has_wide = false;
  const auto spread_from = [&](std::span<const std::uint32_t> bytes) {
    for (const std::uint32_t byte : bytes) {
      if (!bytes_.contains(byte) || !reached.insert(byte).second) continue;
      for (const ExprId id : bytes_.at(byte).constraints) {
        if (taken.insert(id).second) found.push_back(pool_[id]);
      }
      if (is_in_wide_constraint(byte) && !std::exchange(has_wide, true)) {
        found.insert(found.end(), wide_.constraints.begin(), wide_.constraints.end());
      }
    }
  };
  spread_from(bytes_of(e));
  for (std::size_t next = 0; next < found.size();) {
    const Expr constraint = found[next++];
    if (const std::vector<std::uint32_t>* narrow = bytes_if_narrow(constraint)) {
      spread_from(*narrow);
    } else if (constraint == wide_.constraints.front()) {
      spread_from(wide_.bytes.keys());
    }
  }
  return found;
}

std::uint64_t Path::slice_digest(Expr e) {
  std::uint64_t digest = 0;
  for (const std::uint32_t root : roots_of(e)) digest += bytes_.at(root).component_digest;
  return digest;
}

Value Path::value(const Assignment& assignment, Expr e) {
  evaluator_.assign(assignment);
  return evaluator_.value(e);
}

std::vector<Expr> Path::violated_by(const Assignment& assignment) {
  evaluator_.assign(assignment);
  seen_.clear();
  std::vector<Expr> violated;
  for (const auto [byte, value] : assignment) {
    if (!bytes_.contains(byte)) continue;
    for (const ExprId id : bytes_.at(byte).constraints) {
      if (seen_.insert(id) && !evaluator_.holds(pool_[id])) violated.push_back(pool_[id]);
    }
  }
  if (std::ranges::any_of(assignment, [&](auto set) { return is_in_wide_constraint(set.byte); })) {
    std::ranges::copy_if(wide_.constraints, std::back_inserter(violated),
                         [&](Expr constraint) { return !evaluator_.holds(constraint); });
  }
  return violated;
}

}  // namespace braid::solvers
