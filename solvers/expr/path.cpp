#include <braid/solvers/expr/path.hpp>

#include <algorithm>
#include <string>
#include <unordered_set>

#include <braid/solvers/expr/build.hpp>
#include <braid/solvers/expr/traverse.hpp>

namespace braid::solvers {
namespace {

bool is_conjunction(Expr e) {
  return e.is(Op::bit_and) || (e.is(Op::bit_not) && e[0].is(Op::bit_or));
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
  std::vector<Expr> found;
  std::unordered_set<ExprId> seen;
  for (std::vector<Expr> stack{condition}; !stack.empty();) {
    const Expr e = stack.back();
    stack.pop_back();
    if (!seen.insert(e.id()).second) continue;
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

bool Path::add(Expr condition) {
  if (contains(condition)) return true;
  require_condition(condition);
  if (bytes_of(condition).empty() || seed_.value(condition) == 0) {
    return seed_.value(condition) != 0;
  }
  for_each_conjunct(condition, [this](Expr piece) { insert(piece); });
  return true;
}

void Path::insert(Expr constraint) {
  const auto bytes = bytes_of(constraint);
  if (bytes.empty() || !members_.insert(constraint.id(), bytes.front())) return;
  constraints_.push_back(constraint);
  for (const std::uint32_t byte : bytes) {
    bytes_.insert(byte, {.constraints = {}, .parent = byte});
    bytes_[byte].constraints.push_back(constraint.id());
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

void Path::clear() {
  constraints_.clear();
  members_.clear();
  bytes_.clear();
  ++generation_;
}

bool Path::replace(std::span<const Expr> conditions, Expr branch) {
  const auto add_all = [&] {
    return std::ranges::all_of(conditions, [&](Expr e) { return add(e); });
  };
  if (!add_all()) return false;

  // Count the constraints in the branch's slice that are not among `conditions`. If there are any,
  // the path is rebuilt.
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
  if (strangers == 0) return true;
  clear();
  return add_all();
}

std::span<const std::uint32_t> Path::bytes_of(Expr e) {
  if (const auto known = bytes_of_.find(e.id()); known != bytes_of_.end()) return known->second;
  std::vector<std::uint32_t> bytes;
  top_down(e, seen_, [&](Expr x) {
    if (x.is(Op::input)) bytes.push_back(x.byte());
    return true;
  });
  terms_walked_ += seen_.keys().size();
  std::ranges::sort(bytes);
  if (!bytes.empty() && bytes.back() >= seed_.bytes().size()) {
    throw QueryError("it reads byte " + std::to_string(bytes.back()) + ", but the seed has " +
                     std::to_string(seed_.bytes().size()) +
                     " bytes; give the input that the query was made from");
  }
  return bytes_of_[e.id()] = std::move(bytes);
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
  const auto spread_from = [&](Expr from) {
    for (const std::uint32_t byte : bytes_of(from)) {
      if (!bytes_.contains(byte) || !reached.insert(byte).second) continue;
      for (const ExprId id : bytes_.at(byte).constraints) {
        if (taken.insert(id).second) found.push_back(pool_[id]);
      }
    }
  };
  spread_from(e);
  for (std::size_t next = 0; next < found.size();) spread_from(found[next++]);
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
  return violated;
}

}  // namespace braid::solvers
