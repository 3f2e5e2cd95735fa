#include <braid/executors/qemu/detail/heap_replay.hpp>

#include <algorithm>
#include <stdexcept>

#include <braid/executors/qemu/detail/driver.hpp>

namespace braid::detail {

struct HeapReplay::Running {
  // Rough rates. Checked code runs under TCG, and has to be translated a second time.
  static constexpr Work slowdown = 5;
  static constexpr Work work_per_new_edge = work_per_millisecond / 8;

  explicit Running(const Session& outer)
      : settings(outer.settings), session{settings, [](const std::string&) {}, outer.should_stop} {
    settings.target.check_heap = true;
    settings.target.take_ample_time(outer.settings.target);
    driver.configure({.no_affinity = true});  // It shares the first emulator's core.
    driver.start(session);
  }

  Work cost_of(const Execution& plain) {
    Status status;
    driver.report(status);
    const std::uint64_t before = std::exchange(known_edges, status.known_edges);
    return slowdown * cost_of_runs(1, plain.work) +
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

HeapReplay::Running& HeapReplay::running() {
  if (!running_) running_ = std::make_unique<Running>(*session_);
  running_->settings.target.take_ample_time(session_->settings.target);
  return *running_;
}

// The campaign is still worth having without the checker.
void HeapReplay::give_up(std::string_view reason) {
  running_.reset();
  std::exchange(session_, nullptr)
      ->notice("heap errors count only if they crash, because " +
               std::string(reason.substr(0, reason.find_first_of(";\n"))));
}

std::optional<HeapReplay::Error> HeapReplay::check(ByteView input, const Execution& plain,
                                                   const WithHeapCheck& request) try {
  if (plain.outcome != Outcome::exit || session_ == nullptr) return std::nullopt;
  Running& checker = running();
  // The input is known to end. Under a limit on work, a run that blocks would be cut short.
  checker.driver.run({&input, 1}, unlimited_work, {});
  Execution checked = checker.driver.read(0).execution;
  if (request.cost != nullptr) *request.cost = checker.cost_of(plain);

  // Any other crash may be due to the checker's own allocator.
  const Crash* crash = checker.driver.crash();
  if (crash == nullptr || !is_heap_error(crash->kind) ||
      std::ranges::count(request.ignored_groups, checked.group) > 0) {
    return std::nullopt;
  }
  checked.work = plain.work;
  checked.is_silent = true;
  return Error{checked, crash};
} catch (const std::runtime_error& error) {
  give_up(error.what());
  return std::nullopt;
}

// A failure here ends the campaign, which leaves the candidate in the spool.
Execution HeapReplay::confirm(ByteView input) {
  Execution execution = session_ != nullptr ? running().driver.run_fresh(input) : Execution{};
  execution.is_silent = execution.outcome == Outcome::crash;
  return execution;
}

}  // namespace braid::detail
