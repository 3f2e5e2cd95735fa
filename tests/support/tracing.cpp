#include "support/tracing.hpp"

#include <csignal>

#include <braid/framework/command_line/command_line.hpp>
#include <braid/solvers/cascade.hpp>
#include <braid/stages/concolic/trace_walk.hpp>

namespace braid::test {

Tracing::Tracing(const Words& words, const Words& disabled)
    : session_{settings_, [this](const std::string& line) { notices += line + '\n'; },
               [] { return false; }} {
  Declarations declarations;
  declare_target_options(declarations, settings_.target);
  executor_.declare(declarations);
  executor_.parts.get<TraceObserver>().declare(declarations);
  std::vector<const char*> argv{"test", "--no-affinity"};
  for (const std::string& word : words) argv.push_back(word.c_str());
  settings_.target.command =
      *read_command_line(static_cast<int>(argv.size()), argv.data(), {}, declarations);
  for (const std::string& name : disabled) declarations.disable(name);
  executor_.parts.get<TraceObserver>().prepare_for_checks();
  executor_.start(session_);
}

Execution Tracing::trace(const Bytes& input, const TraceSymbolically& request) {
  input_ = input;
  executor_.run(input, unlimited_work, request);
  return executor_.parts.get<TraceObserver>().ending();
}

std::size_t Tracing::mismatches() {
  solvers::ExprPool expressions;
  solvers::Seed seed(input_);
  return TraceReader(pools(), expressions, input_.size()).mismatches(seed).size();
}

std::size_t Tracing::branches() {
  std::size_t count = 0;
  for (std::uint32_t index = 0; index < count_queries(pools()); ++index) {
    count += read_query(pools(), index).kind == trace::QueryKind::branch ? 1U : 0U;
  }
  return count;
}

bool Tracing::last_branch_leads_to_abort() {
  concolic::Trace last;
  last.request.input = input_;
  last.pools = &pools();
  last.admitted.resize(count_queries(pools()));
  if (last.admitted.empty()) return false;
  last.admitted.back() = true;

  concolic::SeenHashes seen;
  concolic::TraceWalk walk(last, seen);
  const auto goal = walk.next(session_.should_stop);
  if (!goal) return false;
  const solvers::Answer answer = solvers::Cascade(walk.path(), {.z3{}}).solve(goal->expression);
  if (answer.verdict != solvers::Verdict::sat) return false;
  const Execution run = executor_.run(solvers::patched(input_, *answer.assignment), unlimited_work);
  return run.outcome == Outcome::crash && run.code == SIGABRT;
}

}  // namespace braid::test
