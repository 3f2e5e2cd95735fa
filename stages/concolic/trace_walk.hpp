// Goes through a trace's queries in order, builds its path constraint, and stops at each query that
// is to be solved. Those that are not still join the path.
#pragma once

#include <functional>
#include <optional>

#include <braid/base/records/execution.hpp>
#include <braid/observers/trace_reader.hpp>
#include <braid/solvers/expr/path.hpp>

namespace braid::concolic {

// Which queries of a trace are solved. Each takes in those before it.
enum class Depth : std::uint8_t {
  new_branches,    // Those that the branch filter admits.
  new_conditions,  // Those whose expression has not been seen at that place.
  new_paths,       // Those that have not been seen after the same branches.
};

struct TraceRequest {
  Bytes input;
  Depth depth = Depth::new_branches;
  // It has broken an earlier condition, such as a checksum, that it may be worth mending.
  bool optimistic = false;
};

// A trace on its way from the tracer stage to the solver stage. It may still be growing.
struct Trace {
  TraceRequest request;
  const trace::Pools* pools = nullptr;
  std::vector<bool> admitted{};  // By the branch filter, for each query so far.
  Work began = 0;                // What the campaign had cost by then.
  // Checks that are made to pass in whatever is run, so they neither constrain nor need solving.
  std::vector<CodeLocation> mended{};
};

struct PendingTrace {
  std::optional<Trace> trace;
  // The solver stage's. The tracer stage calls it now and then while a long trace goes on.
  std::function<void()> on_growth;
};

// Hashes that have been met. Each pushes out the one in its place, so memory is fixed.
class SeenHashes {
 public:
  // Returns whether it is new.
  bool insert(std::uint64_t hash);
  void erase(std::uint64_t hash);

 private:
  std::vector<std::uint32_t> tags_;
};

struct Goal {
  std::uint32_t index = 0;  // Of its query.
  CodeLocation site = 0;
  trace::QueryKind kind = trace::QueryKind::branch;
  // For a branch, the condition of its other way. Otherwise, the address or the target.
  solvers::Expr expression;
  Depth novelty = Depth::new_branches;  // The shallowest depth that takes it in.
};

class TraceWalk {
 public:
  TraceWalk(const Trace& trace, SeenHashes& seen);

  // Up to the last goal.
  [[nodiscard]] solvers::Path& path() { return path_; }

  // Nothing at the end of the trace so far, where it is damaged, or once `should_stop` says so.
  // The goals do not depend on how the trace's growth falls between the calls.
  [[nodiscard]] std::optional<Goal> next(const std::function<bool()>& should_stop);

  // Leaves a goal to a later, deeper pass, as though it had not been met.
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
  std::uint32_t end_ = 0;    // After the last query that can be a goal...
  std::uint32_t known_ = 0;  // ...among this many.
  std::uint64_t branches_hash_;
  std::optional<solvers::Expr> held_;  // The last query's constraint, which is not on the path yet.
  std::string failure_;
};

}  // namespace braid::concolic
