#include "report/stuck/stuck_branches.hpp"

#include <algorithm>
#include <array>

#include <braid/base/progress_bar.hpp>

#include "report/stuck/ranking.hpp"

namespace braid::report {
namespace {

constexpr std::size_t most_traces = 64;
constexpr std::size_t most_tainted = 60;
constexpr std::size_t most_of_each_other_kind = 15;
// A page should take under ten seconds in all.
constexpr Work tracing_budget = 600 * work_per_millisecond;
constexpr Work examining_budget = 1'000 * work_per_millisecond;
// A slow target gets fewer branches examined, and those properly.
constexpr Work least_runs_each = 150;
constexpr Work examining_limit = 3 * examining_budget / 2;

std::optional<StuckBranch> stuck_at(ModuleCode& code, const Block& block, const Replay& replay) {
  const CodeLocation site = code.location(block.last);
  const auto edge = replay.taken.lower_bound({site, 0});
  if (edge == replay.taken.lower_bound({site + 1, 0}) ||
      std::next(edge) != replay.taken.lower_bound({site + 1, 0})) {
    return std::nullopt;
  }
  const bool taken = edge->first.to != code.location(block.end);
  const std::optional<std::uint32_t> missed = taken ? block.end : block.target;
  if (!missed || code.graph.executed(*missed)) return std::nullopt;
  return StuckBranch{site, taken, binary::unseen_code_from(code.graph, *missed),
                     edge->second.inputs, edge->second.example};
}

std::vector<StuckBranch> one_way_branches(const Replay& replay, ExecutedCode& executed,
                                          const ToolSession& tool) {
  std::vector<StuckBranch> branches;
  ProgressBar bar("Measuring unseen code", replay.taken.size());
  for (const Edge& edge : std::views::keys(replay.taken)) {
    tool.check_interrupt();
    bar.advance();
    const Block* block = executed.block_at(edge.from);
    if (block == nullptr || !block->conditional || block->last != offset_of(edge.from)) continue;
    if (auto branch = stuck_at(*executed.module_at(edge.from), *block, replay)) {
      branches.push_back(std::move(*branch));
    }
  }
  return branches;
}

void trace_examples(const std::vector<StuckBranch>& branches, const Replay& replay,
                    Examiner& examiner, const Target& target) {
  std::map<std::size_t, std::set<CodeLocation>> sites_by_example;
  for (const StuckBranch& branch : branches) sites_by_example[branch.example].insert(branch.site);
  ProgressBar bar("Tracing", std::min(sites_by_example.size(), most_traces));
  std::size_t traces = 0;
  for (const StuckBranch& branch : branches) {
    if (traces == most_traces || examiner.spent() > tracing_budget) return;
    const auto sites = sites_by_example.extract(branch.example);
    const auto input = sites ? replay.inputs[branch.example].read(target) : std::nullopt;
    if (!input) continue;
    const Work limit = replay.inputs[branch.example].limit;
    examiner.trace(*input, limit, sites.mapped());
    examiner.shake(*input, limit);
    bar.set(++traces);
  }
}

// Picks the best branches from each of three groups: those known to depend on the input, the
// program's own, and the rest. So a large library cannot crowd out the one check that the program
// makes of its result.
std::vector<StuckBranch> shortlist(std::vector<StuckBranch> branches, const Examiner& examiner,
                                   ExecutedCode& executed) {
  std::array<std::vector<StuckBranch>, 3> kinds;
  for (StuckBranch& branch : branches) {
    const bool own = executed.module_at(branch.site) == &executed.modules().front();
    kinds[examiner.is_tainted(branch.site) ? 0 : own ? 1 : 2].push_back(std::move(branch));
  }
  std::vector<StuckBranch> chosen;
  for (std::vector<StuckBranch>& kind : kinds) {
    const std::size_t most = &kind == kinds.data() ? most_tainted : most_of_each_other_kind;
    rank(kind, most, executed, [](const StuckBranch& /*branch*/) { return 1; });
    std::ranges::move(kind | std::views::take(most), std::back_inserter(chosen));
  }
  return chosen;
}

std::vector<Attempt> attempts_at(const StuckBranch& branch, const Attempts& attempts) {
  const std::optional<Cause>& cause = branch.explanation.cause;
  if (!cause) return attempts.at({branch.site}, {});
  std::vector<CodeLocation> sites = {branch.site, cause->comparison.site};
  if (cause->call) sites.push_back(cause->call->site);
  return attempts.at(sites, {cause->comparison.left, cause->comparison.right});
}

void examine(std::vector<StuckBranch>& branches, const Replay& replay, Examiner& examiner,
             const Target& target) {
  ProgressBar bar("Examining branches", branches.size());
  const Work start = examiner.spent();
  std::size_t done = 0;
  for (; done < branches.size() && examiner.spent() - start < examining_limit; bar.set(++done)) {
    StuckBranch& branch = branches[done];
    const SavedInput& example = replay.inputs[branch.example];
    branch.input = example.read(target).value_or(Bytes());
    const Work left = examining_budget - std::min(examiner.spent() - start, examining_budget);
    const Work share = left / std::min<std::size_t>(branches.size() - done, 16);
    const Work least = std::min(least_runs_each * cost_of_runs(1, example.work), examining_budget);
    branch.explanation =
        examiner.explain(branch.site, branch.input, example.limit, std::max(share, least));
  }
  branches.resize(done);
}

// Drops each branch that is the cause of a higher-ranked one, since it adds nothing.
void drop_deciders(std::vector<StuckBranch>& branches) {
  std::set<CodeLocation> deciders;
  std::erase_if(branches, [&](const StuckBranch& branch) {
    if (deciders.contains(branch.site)) return true;
    if (branch.explanation.cause) deciders.insert(branch.explanation.cause->comparison.site);
    return false;
  });
}

}  // namespace

StuckBranches find_stuck_branches(const Replay& replay, ExecutedCode& executed,
                                  const Attempts& attempts, const ToolSession& tool) {
  std::vector<StuckBranch> branches = one_way_branches(replay, executed, tool);
  StuckBranches result{branches.size(), {}, attempts.recorded()};
  if (branches.empty()) return result;

  std::set<CodeLocation> sites;
  for (const StuckBranch& branch : branches) sites.insert(branch.site);
  Examiner examiner(tool, executed, std::move(sites));
  const Target& target = tool.session().settings.target;
  std::ranges::stable_sort(branches, std::greater(),
                           [](const StuckBranch& each) { return each.behind.bytes; });
  trace_examples(branches, replay, examiner, target);
  branches = shortlist(std::move(branches), examiner, executed);
  examine(branches, replay, examiner, target);
  for (StuckBranch& branch : branches) branch.attempts = attempts_at(branch, attempts);

  const auto independent = std::ranges::stable_partition(
      branches, [](const StuckBranch& each) { return each.explanation.dependence.any(); });
  rank({branches.begin(), independent.begin()}, branches.size(), executed, promise_of);
  rank(independent, branches.size(), executed, promise_of);
  drop_deciders(branches);
  result.ranked = std::move(branches);
  return result;
}

}  // namespace braid::report
