#include <braid/executors/containment/native_containment.hpp>

#include <sys/resource.h>

#include <csignal>

#include <braid/base/process/processes.hpp>
#include <braid/base/text.hpp>
#include <braid/executors/containment/signal_calls.hpp>
#include <braid/executors/containment/socket_calls.hpp>

namespace braid::executor_support {
namespace {

using namespace std::chrono_literals;

constexpr auto least_between_looks = 10ms;
constexpr int time_per_look = 100;          // So looking takes no more than 1% of the time...
constexpr auto most_between_looks = 100ms;  // ...unless there is very much to look at.

// A write past the limit fails, as on a full disk. Process 0 means this process.
bool set_largest_file(pid_t process, std::uint64_t bytes) {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  limit.rlim_cur = std::min(limit.rlim_cur, bytes);
  return prlimit(process, RLIMIT_FSIZE, &limit, nullptr) == 0;
}

std::vector<std::string> own_paths(const Sandbox& sandbox, const Scratch& scratch) {
  std::vector<std::string> paths = sandbox.writable();
  paths.insert(paths.end(), {scratch.root(), scratch.input()});
  return paths;
}

// LeakSanitizer fails in a process that is traced.
bool detects_leaks(const Environment& environment) {
  return std::ranges::any_of(environment.variables, [](const std::string& variable) {
    return variable.find("detect_leaks=1") != std::string::npos ||
           variable.find("detect_leaks=true") != std::string::npos;
  });
}

}  // namespace

NativeContainment::NativeContainment(const Session& session, const Scratch& scratch,
                                     NativePlan& plan, Starts starts, Namespace space)
    : scratch_(scratch),
      quota_(quota_of(session.settings.target)),
      sandbox_(Runs::natively, session, scratch, plan.output_fd, space),
      names_(scratch, sandbox_.writable()),
      directory_(plan.cwd.empty() ? "." : plan.cwd, scratch, own_paths(sandbox_, scratch)),
      at_start_(scratch.root(), scratch.input()),
      notices_(session),
      starts_(starts),
      watches_children_(!detects_leaks(plan.environment)),
      files_(names_, directory_, own_paths(sandbox_, scratch),
             [this](protocol::Refusal refusal, const std::string& path) { note(refusal, path); }),
      broker_([this](const HeldCall& call, pid_t leader) { return judge(call, leader); }) {
  plan.cwd = directory_.path();
  plan.contain = [this] {
    return std::signal(SIGXFSZ, SIG_IGN) != SIG_ERR && set_largest_file(0, quota_.disk) &&
           sandbox_.enter(&broker_);
  };
}

void NativeContainment::reset() {
  at_snapshot_.reset();
  restore();
}

void NativeContainment::take_snapshot() {
  at_snapshot_.emplace(scratch_.root(), scratch_.input());
  names_.take_snapshot();
}

void NativeContainment::restore() {
  snapshot().restore();
  names_.restore();
}

void NativeContainment::limit_file_size(const NativeProcess& program, bool limited) const {
  set_largest_file(program.pid(), limited ? quota_.disk : RLIM_INFINITY);
}

Verdict NativeContainment::judge(const HeldCall& call, pid_t leader) {
  if (call.name() == "clone" || call.name().ends_with("fork")) {
    const bool starts_run = starts_ == Starts::fork_server && call.thread() == leader;
    if (watches_children_ && !starts_run) children_.follow_fork_of(call.thread());
    return {};
  }
  if (call.name().starts_with("execve")) {
    names_.install_scratch_fd(call);
    return {};
  }
  if (directs_socket(call)) return keep_socket_within(call);
  if (!directs_signal(call)) return files_.answer(call);
  const Verdict verdict = keep_signal_within(leader, call);
  if (verdict == -EPERM) note(protocol::Refusal::other_process, std::string(call.name()));
  return verdict;
}

void NativeContainment::note(protocol::Refusal refusal, const std::string& subject) {
  const std::scoped_lock lock(refusals_mutex_);
  refusals_.try_emplace(refusal, subject);
}

void NativeContainment::look_for_refusal(std::string_view error_output) {
  for (const std::string& line : split(error_output, "\n")) {
    if (line.find("Permission denied") != std::string::npos)
      notices_.show(protocol::Refusal::unknown, line);
  }
}

std::optional<protocol::Refusal> NativeContainment::over_quota(const NativeProcess& program) {
  if (const std::scoped_lock lock(refusals_mutex_); !refusals_.empty()) {
    for (const auto& [kind, subject] : std::exchange(refusals_, {})) notices_.show(kind, subject);
  }
  const Clock::time_point start = Clock::now();
  if (start < next_look_) return std::nullopt;

  std::optional<protocol::Refusal> refusal;
  const protocol::Quota::Excess excess =
      quota_.excess_of(processes_in_group(program.pid()), usage_of(program.pid()).resident);
  if (excess == protocol::Quota::Excess::tasks) refusal = protocol::Refusal::tasks;
  if (excess == protocol::Quota::Excess::memory) refusal = protocol::Refusal::memory;
  if (snapshot().has_outgrown(quota_.disk, protocol::Quota::files))
    refusal = protocol::Refusal::disk;
  if (refusal) notices_.show(*refusal, {});

  next_look_ = start + std::clamp<Clock::duration>(time_per_look * (Clock::now() - start),
                                                   least_between_looks, most_between_looks);
  return refusal;
}

}  // namespace braid::executor_support
