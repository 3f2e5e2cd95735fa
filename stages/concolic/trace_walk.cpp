#include <braid/stages/concolic/trace_walk.hpp>

#include <algorithm>
#include <utility>

#include <braid/base/random.hpp>
#include <braid/solvers/expr/build.hpp>
#include <braid/stages/concolic/wrapping.hpp>

namespace braid::concolic {
namespace {

using solvers::Expr;
using trace::QueryKind;

constexpr std::size_t seen_capacity = 1 << 20;
constexpr Work per_query = 100;
constexpr Work per_expression = 50;

}  // namespace

bool SeenHashes::insert(std::uint64_t hash) {
  tags_.resize(seen_capacity);
  const auto tag = static_cast<std::uint32_t>(hash >> 32);
  return std::exchange(tags_[hash % seen_capacity], tag) != tag;
}

void SeenHashes::erase(std::uint64_t hash) {
  if (!tags_.empty()) tags_[hash % seen_capacity] = 0;
}

TraceWalk::TraceWalk(const Trace& trace, SeenHashes& seen, Work limit)
    : trace_(trace),
      seen_(seen),
      path_(expressions_, trace.request.input),
      reader_(*trace.pools, expressions_, trace.request.input.size(), limit / per_expression),
      // An optimistic input gets paths of its own, so the condition it violates is always a goal.
      branches_hash_(trace.request.optimistic ? content_hash(trace.request.input) : 0) {}

std::optional<Goal> TraceWalk::next(const std::function<bool()>& should_stop) try {
  find_end();
  while (next_ < end_ && failure_.empty() && !should_stop()) {
    if (const std::optional<Goal> goal = step()) return goal;
  }
  return std::nullopt;
} catch (const solvers::QueryError& error) {
  failure_ = error.what();
  return std::nullopt;
}

std::optional<Expr> TraceWalk::wrap_of(const Goal& goal) try {
  const trace::NodeId size = read_query(*trace_.pools, goal.index).node;
  return concolic::wrap_of(size, *trace_.pools, reader_, path_.seed());
} catch (const solvers::QueryError& error) {
  failure_ = error.what();
  return std::nullopt;
}

void TraceWalk::postpone(const Goal& goal) {
  seen_.erase(mix(goal.site, goal.expression.digest()));
}

Work TraceWalk::cost() const { return per_query * next_ + per_expression * expressions_.size(); }

void TraceWalk::find_end() {
  for (; known_ < trace_.admitted.size(); ++known_) {
    if (trace_.admitted[known_] || trace_.request.depth != Depth::new_branches) end_ = known_ + 1;
  }
}

std::optional<Goal> TraceWalk::step() {
  // `add` refuses a constraint that the input violates, which a race between threads can cause.
  if (held_) static_cast<void>(path_.add(*std::exchange(held_, std::nullopt)));

  const std::uint32_t index = next_++;
  const TracedQuery query = read_query(*trace_.pools, index);
  if (std::ranges::count(trace_.mended, query.site) > 0) return {};
  const bool is_branch = query.kind == QueryKind::branch;
  const Expr subject = reader_.expression(query.node);
  const Expr held = eq(subject, query.value);
  if (held.is_constant() || path_.contains(held) || path_.seed().value(held) == 0) return {};
  if (query.kind < QueryKind::index) held_ = held;
  if (query.kind == QueryKind::trap && subject.width() != 1) return {};

  const Expr wanted = is_branch ? ~held : subject;
  const std::optional<Depth> depth = novelty(query, index, wanted, held);
  if (is_branch || query.kind == QueryKind::jump)
    branches_hash_ = mix(branches_hash_, held.digest());
  if (!depth) return {};
  return Goal{index, query.site, query.kind, wanted, *depth};
}

std::optional<Depth> TraceWalk::novelty(const TracedQuery& query, std::uint32_t index, Expr wanted,
                                        Expr held) {
  const auto condition_is_new = [&](Expr e) { return seen_.insert(mix(query.site, e.digest())); };
  const auto path_is_new = [&](Expr e) { return seen_.insert(mix(branches_hash_, e.digest())); };
  condition_is_new(held);
  path_is_new(held);

  const Depth depth = trace_.request.depth;
  std::optional<Depth> found;
  if (trace_.admitted[index]) found = Depth::new_branches;
  if ((found || depth >= Depth::new_conditions) && condition_is_new(wanted) && !found) {
    found = Depth::new_conditions;
  }
  const bool changes_path = query.kind == QueryKind::branch || query.kind == QueryKind::jump;
  if ((found || depth == Depth::new_paths) && changes_path && path_is_new(wanted) && !found) {
    found = Depth::new_paths;
  }
  return found;
}

}  // namespace braid::concolic
