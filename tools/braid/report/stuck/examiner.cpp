#include "report/stuck/examiner.hpp"

#include <algorithm>
#include <unordered_map>

#include <braid/base/random.hpp>
#include <braid/observers/trace_reader.hpp>
#include <braid/solvers/expr/traverse.hpp>

namespace braid::report {
namespace {

using operands::Effect;

constexpr std::size_t stretches_to_shake = 12;
constexpr Work work_per_record = 3;
constexpr std::size_t bytes_copied_per_work = 8;

std::vector<std::size_t> bytes_in(solvers::Expr expression) {
  std::vector<std::size_t> bytes;
  solvers::SparseSet seen;
  solvers::top_down(expression, seen, [&](solvers::Expr part) {
    if (part.op() == solvers::Op::input) bytes.push_back(part.byte());
    return true;
  });
  return bytes;
}

// Whether this is a test of a pointer for null. The input changes such a pointer by moving the heap
// about, but cannot make it null.
bool tests_a_pointer(const Comparison& comparison) {
  const std::uint64_t value = comparison.left;
  const bool low_address = value >= 1 << 16 && value < std::uint64_t{1} << 32 && value % 4 == 0;
  const bool high_address = value >> 44 != 0 && value >> 47 == 0;
  return comparison.relation == Relation::equality && comparison.right == 0 &&
         (low_address || high_address);
}

// The limit of work for a changed input, which might never end.
Work room_for(const Execution& usual) { return 4 * usual.work + work_per_millisecond; }

void merge(std::vector<std::size_t>& bytes, const std::vector<std::size_t>& more) {
  bytes.insert(bytes.end(), more.begin(), more.end());
  std::ranges::sort(bytes);
  bytes.erase(std::ranges::unique(bytes).begin(), bytes.end());
}

}  // namespace

Examiner::Examiner(const ToolSession& tool, ExecutedCode& executed, std::set<CodeLocation> one_way)
    : tool_(tool), executed_(executed), one_way_(std::move(one_way)) {
  executor_.start(tool.session());
}

Execution Examiner::run(const Bytes& input, Work limit, const auto&... requests) {
  tool_.check_interrupt();
  const Execution execution = executor_.run(input, limit, requests...);
  spent_ += cost_of_runs(1, execution.work) + log().cost() + input.size() / bytes_copied_per_work;
  return execution;
}

void Examiner::trace(const Bytes& input, Work limit, const std::set<CodeLocation>& branches) try {
  run(input, limit, TraceSymbolically{});
  const trace::Pools& pools = executor_.parts.get<TraceObserver>().pools();
  spent_ += work_per_record * count_records(pools);

  solvers::ExprPool expressions;
  TraceReader reader(pools, expressions, input.size());
  const std::uint64_t hash = content_hash(input);
  for (std::uint32_t index = 0; index < count_queries(pools); ++index) {
    const TracedQuery query = read_query(pools, index);
    if (query.kind != trace::QueryKind::branch || !one_way_.contains(query.site)) continue;
    tainted_.insert(query.site);
    if (!branches.contains(query.site)) continue;
    std::vector<std::size_t>& bytes = traced_bytes_[{hash, query.site}];
    if (bytes.empty()) bytes = bytes_in(reader.expression(query.node));
  }
} catch (const solvers::QueryError&) {
  return;  // The target has overwritten its trace. The other method remains.
}

void Examiner::shake(const Bytes& input, Work limit) {
  limit = room_for(run(input, limit, LogComparisons{}));
  std::unordered_map<CodeLocation, Comparison> firsts;
  for (const Comparison& each : log().comparisons()) firsts.try_emplace(each.site, each);

  const std::size_t size = input.size() / stretches_to_shake + 1;
  for (std::size_t begin = 0; begin < input.size(); begin += size) {
    Bytes changed = input;
    for (auto& byte : std::span(changed).subspan(begin, std::min(size, input.size() - begin)))
      ++byte;
    run(changed, limit, LogComparisons{});
    auto unmet = firsts;
    bool last_varied = false;
    for (const Comparison& each : log().comparisons()) {
      const auto usual = unmet.extract(each.site);
      const bool varied = usual && !tests_a_pointer(each) &&
                          (usual.mapped().left != each.left || usual.mapped().right != each.right);
      const bool tests_its_result = last_varied && usual && each.left <= 1 && each.right <= 1;
      if ((varied || tests_its_result) && one_way_.contains(each.site)) tainted_.insert(each.site);
      last_varied = varied;
    }
  }
}

// A hash of what is compared, or nothing if the run does not get there.
std::optional<std::uint64_t> Examiner::observe(const Cause& cause, const Bytes& input, Work limit) {
  if (input.size() > tool_.session().settings.target.max_len) return std::nullopt;
  if (!cause.call) {
    run(input, limit, ProbeComparison{cause.comparison.site, cause.occurrence});
    if (log().comparisons().empty()) return std::nullopt;
    return mix(log().comparisons().back().left, log().comparisons().back().right);
  }
  run(input, limit, LogCalls{});
  std::uint32_t skipped = 0;
  for (const CallOperands& call : log().calls()) {
    if (call.site != cause.call->site || skipped++ != cause.occurrence) continue;
    const auto [left, right] = cause.compared_in(call);
    return mix(content_hash(left), content_hash(right));
  }
  return std::nullopt;
}

Dependence Examiner::dependence_of(const Cause& cause, const Bytes& input, Work limit, Work until) {
  if (!cause.call && tests_a_pointer(cause.comparison)) return {};
  const std::optional<std::uint64_t> usual = observe(cause, input, limit);
  // A value that changes by itself, as with threads, would seem to depend on every byte.
  if (!usual || observe(cause, input, limit) != usual) return {};
  return perturb(input, [&](const Bytes& changed) -> std::optional<Effect> {
    if (spent_ >= until) return std::nullopt;
    const std::optional<std::uint64_t> seen = observe(cause, changed, limit);
    return !seen ? Effect::not_reached : seen == usual ? Effect::none : Effect::changed;
  });
}

Explanation Examiner::explain(CodeLocation branch, const Bytes& input, Work limit, Work allowance) {
  const Work until = spent_ + allowance;
  const Execution whole = run(input, limit, LogComparisons{}, LogCalls{});
  limit = room_for(whole);
  std::vector<Cause> causes =
      possible_causes(branch, {log().comparisons(), log().calls()}, one_way_, executed_);
  if (causes.empty() && log().overflowed()) {
    run(input, limit, ProbeComparison{branch});
    if (!log().comparisons().empty()) causes.push_back({log().comparisons().back()});
  }

  const std::uint64_t hash = content_hash(input);
  Explanation best;
  for (const Cause& cause : causes) {
    Dependence dependence = dependence_of(cause, input, limit, until);
    merge(dependence.bytes, traced_bytes_[{hash, cause.comparison.site}]);
    const bool better = !dependence.bytes.empty() || (dependence.any() && !best.dependence.any());
    // Where nothing depends on the input, the branch's own comparison says most.
    const bool own = cause.comparison.site == branch && !best.dependence.any() &&
                     (!best.cause || best.cause->comparison.site != branch);
    if (better || own || !best.cause) best = {cause, std::move(dependence)};
    if (!best.dependence.bytes.empty()) break;
  }
  merge(best.dependence.bytes, traced_bytes_[{hash, branch}]);
  return best;
}

}  // namespace braid::report
