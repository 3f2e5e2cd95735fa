#include <braid/executors/fork_server/detail/fork_server_driver.hpp>

#include <sys/wait.h>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>
#include <braid/executors/detail/counters.hpp>
#include <braid/executors/fork_server/detail/cmplog_target.hpp>

namespace braid::detail {
namespace {

// What a run costs beyond its own work.
constexpr Work work_per_fork = 20'000;
constexpr Work work_per_persistent_run = 500;
// For code that is not instrumented, such as the C library, whose cost follows the input's size.
constexpr Work work_per_byte = 4;

// Rust's runtime exits with this after a panic in the main thread.
constexpr int rust_panic_status = 101;

// Classifies a run that has not timed out.
Execution execution_of(const ForkServer::Ending& ending, const AflTarget& target, Work work) {
  work = std::max(work, ending.waited);
  if (ending.excess == Excess::memory) return {Outcome::out_of_memory, 0, work};
  const FindingKind kind = ending.reported ? FindingKind::sanitizer : FindingKind::signal;
  if (WIFSIGNALED(ending.status)) return {Outcome::crash, WTERMSIG(ending.status), work, kind};
  if (ending.reported) return {Outcome::crash, 0, work, kind};  // A handler has caught the abort.
  if (ending.child_signal != 0) {
    return {.outcome = Outcome::crash, .code = ending.child_signal, .work = work, .in_child = true};
  }
  if (!WIFEXITED(ending.status)) return {Outcome::exit, 0, work};

  const auto status = static_cast<std::uint8_t>(WEXITSTATUS(ending.status));
  if (status == rust_panic_status && target.has_rust_runtime()) {
    return {Outcome::crash, 0, work, FindingKind::panic};
  }
  if (!ending.lost && std::ranges::count(target.setup().target.crash_exit_codes, status) > 0) {
    return {Outcome::crash, 0, work, FindingKind::exit_status, status};
  }
  return {Outcome::exit, status, work};
}

}  // namespace

ForkServerDriver::ForkServerDriver() = default;
ForkServerDriver::ForkServerDriver(ForkServerDriver&&) noexcept = default;
ForkServerDriver& ForkServerDriver::operator=(ForkServerDriver&&) noexcept = default;
ForkServerDriver::~ForkServerDriver() = default;

void ForkServerDriver::declare(Declarations& declarations) {
  options_.declare(declarations);
  declarations.counter("persistent_runs", persistent_runs_);
  declarations.counter("forked_runs", forked_runs_);
  declarations.counter("restarts", restarts_);
}

void ForkServerDriver::start(const Session& session, bool has_cmp_observer) {
  target_ = std::make_unique<AflTarget>(session, options_, restarts_);
  const std::size_t tokens = target_->offer().tokens.size();
  session.notice(fmt::format("using the target's AFL++ fork server: {}{}", target_->mode(),
                             tokens > 0 ? ", " + counted(tokens, "token") : ""));
  if (session.settings.cmplog.empty()) return;
  if (!has_cmp_observer) return session.notice("-c is ignored: this fuzzer has no CmpObserver");
  cmplog_ = std::make_unique<CmpLogTarget>(session);
}

void ForkServerDriver::verify() {
  if (!first_input_) return;
  const Target& target = target_->setup().target;
  if (!target_->has_read_input()) {
    throw UsageError(explain_unread_input(target, target_->error_output_for(*first_input_)));
  }
  // One more run shows a refusal, and is harmless as long as nothing has been opened up.
  if (!target.no_containment && !target.allow_network && target.writable.empty()) {
    static_cast<void>(target_->error_output_for(*first_input_));
  }
}

RunRecord ForkServerDriver::run(ByteView input, Work limit, const ComparisonRequests& requests) {
  if (!first_input_) first_input_.emplace(input.begin(), input.end());
  const RunLimits limits = target_->setup().limits().within(limit);
  const auto start = std::chrono::steady_clock::now();
  const ForkServer::Ending ending = target_->run(input, limits);
  const auto elapsed = std::chrono::steady_clock::now() - start;
  ++(ending.forked ? forked_runs_ : persistent_runs_);

  hits_.resize(target_->counters().size());
  const auto [hits, total] = drain_counters(target_->counters(), 1, hits_.data());
  // By the kind of program, not of this run, so that an input always costs the same.
  const Work overhead = target_->is_persistent() ? work_per_persistent_run : work_per_fork;
  RunRecord run{
      ending.excess == Excess::time
          ? limits.timeout(limit)
          : execution_of(ending, *target_, overhead + work_per_byte * input.size() + total),
      Coverage(hits_).first(hits), elapsed};
  if (requests.comparisons > 0 || requests.calls > 0) add_comparisons(input, requests, run);
  return run;
}

void ForkServerDriver::add_comparisons(ByteView input, const ComparisonRequests& requests,
                                       RunRecord& run) {
  if (!cmplog_) {
    throw UsageError(
        "a part asks for comparisons, which a fork server logs only in a CmpLog build; name one "
        "with -c");
  }
  if (run.execution.outcome != Outcome::timeout) cmplog_->log(input, requests, run);
}

Execution ForkServerDriver::run_fresh(ByteView input) {
  const RunLimits limits{std::chrono::milliseconds(target_->setup().target.ample_time_ms()),
                         target_->setup().limits().memory};
  const ForkServer::Ending ending = target_->run_fresh(input, limits);
  target_->clear_counters();
  return ending.excess == Excess::time ? limits.timeout(unlimited_work)
                                       : execution_of(ending, *target_, work_per_fork);
}

std::span<const Bytes> ForkServerDriver::tokens() const { return target_->offer().tokens; }

std::vector<std::string> ForkServerDriver::code_files() const { return target_->code_files(); }

std::string ForkServerDriver::target_said() {
  return first_input_ ? quote_error_output(target_->error_output_for(*first_input_)) : "";
}

double ForkServerDriver::restored_share() const {
  const std::uint64_t runs = std::max<std::uint64_t>(persistent_runs_ + forked_runs_, 1);
  return static_cast<double>(persistent_runs_) / static_cast<double>(runs);
}

void ForkServerDriver::report(Status& status) const {
  status.known_edges = target_->counters().size();
  status.facts.emplace_back("executor", "fork server: " + target_->mode());
}

}  // namespace braid::detail
