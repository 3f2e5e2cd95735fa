#include <braid/executors/qemu/detail/heap_replay.hpp>

#include <algorithm>

#include <braid/base/error.hpp>
#include <braid/executors/qemu/detail/driver.hpp>

namespace braid::detail {

struct HeapReplay::Running {
  // Rough rates. Checked code runs under TCG, and has to be translated a second time.
  static constexpr Work slowdown = 5;
  static constexpr Work work_per_new_edge = work_per_millisecond / 8;
  // The two allocators differ in work, but a run that needs far more has gone another way.
  static constexpr Work headroom = 4;

  explicit Running(const Session& outer)
      : settings(outer.settings), session{settings, [](const std::string&) {}, outer.should_stop} {
    settings.target.check_heap = true;
    follow(outer.settings.target);
    driver.configure({.no_affinity = true});  // It shares the first emulator's core.
    driver.start(session);
  }

  // Checking is slow, and must not run out of time.
  void follow(const Target& unchecked) {
    settings.target.adopt_seed_survey(unchecked);
    settings.target.idle_limit_ms = unchecked.idle_limit_ms.value_or(unchecked.time_limit_ms());
    settings.target.timeout_ms = unchecked.ample_time_ms();
  }

  Work cost_of(const Execution& run) {
    Status status;
    driver.report(status);
    const std::uint64_t before = std::exchange(known_edges, status.known_edges);
    return slowdown * cost_of_runs(1, run.work) +
           work_per_new_edge * (known_edges - std::min(before, known_edges));
  }

  Settings settings;
  Session session;
  Driver driver;
  std::uint64_t known_edges = 0;
};

HeapReplay::HeapReplay() = default;
HeapReplay::HeapReplay(const Session& session) : session_(&session) {}
HeapReplay::HeapReplay(HeapReplay&&) noexcept = default;
HeapReplay& HeapReplay::operator=(HeapReplay&&) noexcept = default;
HeapReplay::~HeapReplay() = default;

HeapReplay::Running* HeapReplay::running() try {
  if (session_ == nullptr) return nullptr;
  if (!running_) running_ = std::make_unique<Running>(*session_);
  running_->follow(session_->settings.target);
  return running_.get();
} catch (const UsageError& error) {
  const std::string_view reason = error.what();
  std::exchange(session_, nullptr)
      ->notice("heap errors count only if they crash, because " +
               std::string(reason.substr(0, reason.find_first_of(";\n"))));
  return nullptr;
}

std::optional<HeapReplay::Error> HeapReplay::check(ByteView input, const Execution& plain,
                                                   const WithHeapCheck& request) {
  Running* const checker = plain.outcome == Outcome::exit ? running() : nullptr;
  if (checker == nullptr) return std::nullopt;
  checker->driver.run({&input, 1}, Running::headroom * (plain.work + work_per_millisecond), {});
  Execution checked = checker->driver.read(0).execution;
  if (request.cost != nullptr) *request.cost = checker->cost_of(checked);

  // Any other crash may be due to the checker's own allocator.
  const Crash* crash = checker->driver.crash();
  if (crash == nullptr || crash->kind < CrashKind::heap_overflow_read ||
      std::ranges::count(request.ignored_groups, checked.group) > 0) {
    return std::nullopt;
  }
  checked.work = plain.work;
  checked.is_silent = true;
  return Error{checked, crash};
}

Execution HeapReplay::confirm(ByteView input) {
  Running* const checker = running();
  Execution execution = checker != nullptr ? checker->driver.run_fresh(input) : Execution{};
  execution.is_silent = execution.outcome == Outcome::crash;
  return execution;
}

}  // namespace braid::detail
