// Walks a trace's queries in order and builds its path constraint. A query is a branch, jump or
// address that depends on the input. The walk stops at each goal, which is a query to be solved.
#pragma once

#include <functional>
#include <optional>

#include <braid/base/bytes.hpp>
#include <braid/base/records/execution.hpp>
#include <braid/observers/trace_reader.hpp>
#include <braid/solvers/expr/path.hpp>

namespace braid::concolic {

// Which queries of a trace are goals. Each depth includes the ones before it.
enum class Depth : std::uint8_t {
  new_branches,    // Those that the branch filter admits.
  new_conditions,  // Those whose expression has not been seen at that place.
  new_paths,       // Those that have not been seen after the same branches.
};

struct TraceRequest {
  Bytes input;
  Depth depth = Depth::new_branches;
  // The input is an optimistic answer: it violates an earlier condition, such as a checksum.
  bool optimistic = false;
};

// A trace on its way from the tracer stage to the solver stage. It may still be growing.
struct Trace {
  TraceRequest request;
  const trace::Pools* pools = nullptr;
  std::vector<bool> admitted{};  // The branch filter's verdict on each query so far.
  Work began = 0;                // The campaign's cost when the trace began.
  // Sites of checksums that are repaired in every run. They are left out of the path and the goals.
  std::vector<CodeLocation> mended{};
  bool has_follow_ups = true;  // Whether answers that reach no new edge are traced too.
};

struct PendingTrace {
  std::optional<Trace> trace;
  // Set by the solver stage. The tracer stage calls it periodically while a long trace grows.
  std::function<void()> on_growth;
};

// A set of hashes in fixed memory. A new hash evicts the one in its slot.
class SeenHashes {
 public:
  // Returns whether the hash was absent.
  bool insert(std::uint64_t hash);
  void erase(std::uint64_t hash);

 private:
  std::vector<std::uint32_t> tags_;
};

struct Goal {
  std::uint32_t index = 0;  // The query's position in the trace.
  CodeLocation site = 0;
  trace::QueryKind kind = trace::QueryKind::branch;
  // For a branch, the condition of the direction not taken. Otherwise, what the query is about.
  solvers::Expr expression;
  Depth novelty = Depth::new_branches;  // The lowest depth at which it is a goal.
};

class TraceWalk {
 public:
  // The walk ends where the expressions that it has read have cost `limit`.
  TraceWalk(const Trace& trace, SeenHashes& seen, Work limit = unlimited_work);

  // The path constraint up to, but not including, the goal that `next` last returned.
  [[nodiscard]] solvers::Path& path() { return path_; }

  // Returns the next goal, or nothing if the trace has no more yet, is damaged, or `should_stop`
  // says so. The goals are the same however the trace's growth is split between calls.
  [[nodiscard]] std::optional<Goal> next(const std::function<bool()>& should_stop);

  // For a goal that is a size: the condition that it wraps round, if it can (wrapping.hpp).
  [[nodiscard]] std::optional<solvers::Expr> wrap_of(const Goal& goal);

  // Forgets that the goal was seen, so that a later walk at a greater depth returns it again.
  void postpone(const Goal& goal);

  // Roughly what the walk has cost so far.
  [[nodiscard]] Work cost() const;

  // Why the walk ended early, if the trace was at fault.
  [[nodiscard]] const std::string& failure() const { return failure_; }

 private:
  void find_end();
  [[nodiscard]] std::optional<Goal> step();
  [[nodiscard]] std::optional<Depth> novelty(const TracedQuery& query, std::uint32_t index,
                                             solvers::Expr wanted, solvers::Expr held);

  const Trace& trace_;
  SeenHashes& seen_;
  solvers::ExprPool expressions_;
  solvers::Path path_;
  TraceReader reader_;
  std::uint32_t next_ = 0;
  std::uint32_t end_ = 0;    // One past the last query that can be a goal.
  std::uint32_t known_ = 0;  // How many queries `end_` takes into account.
  std::uint64_t branches_hash_;
  std::optional<solvers::Expr> held_;  // The last query's constraint, which is not on the path yet.
  std::string failure_;
};

}  // namespace braid::concolic
