#include <braid/executors/qemu/detail/heap_replay.hpp>

#include <algorithm>
#include <stdexcept>

#include <braid/executors/qemu/detail/driver.hpp>

namespace braid::detail {

struct HeapReplay::Running {
  // Rough rates. Checked code runs under TCG, and has to be translated a second time.
  static constexpr Work slowdown = 5;
  static constexpr Work work_per_new_edge = work_per_millisecond / 8;
  static constexpr Work least_limit = 10 * work_per_millisecond;

  explicit Running(const Session& outer)
      : settings(outer.settings), session{settings, [](const std::string&) {}, outer.should_stop} {
    settings.target.check_heap = true;
    settings.target.take_ample_time(outer.settings.target);
    driver.configure({.no_affinity = true});  // It shares the first emulator's core.
    driver.start(session);
  }

  // Any other crash than a heap error may be due to the checker's own allocator.
  std::optional<Error> run(ByteView input, const Execution& plain, std::uint8_t passed,
                           Work& cost) {
    settings.target.passed_heap_errors = passed;
    // The input is known to end, and under a limit on work a run that blocks would be cut short.
    // After an error it may not end.
    driver.run({&input, 1}, passed == 0 ? unlimited_work : 8 * plain.work + least_limit, {});
    Execution checked = driver.read(0).execution;
    cost += cost_of(std::max(plain.work, checked.work));
    const Crash* crash = driver.crash();
    if (crash == nullptr || !is_heap_error(crash->kind)) return std::nullopt;
    checked.work = plain.work;
    checked.is_silent = true;
    checked.passed_heap_errors = passed;
    return Error{checked, crash};
  }

  Work cost_of(Work work) {
    Status status;
    driver.report(status);
    const std::uint64_t before = std::exchange(known_edges, status.known_edges);
    return slowdown * cost_of_runs(1, work) +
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
  Work cost = 0;
  std::uint8_t passed = request.passed_errors;
  std::optional<Error> error = checker.run(input, plain, passed, cost);
  // The earlier errors of a saved finding may have been mended since.
  while (!error && passed > 0) error = checker.run(input, plain, --passed, cost);
  while (error && std::ranges::count(request.ignored_groups, error->execution.group) > 0) {
    error = passed < most_passed_errors ? checker.run(input, plain, ++passed, cost) : std::nullopt;
  }
  if (request.cost != nullptr) *request.cost = cost;
  return error;
} catch (const std::runtime_error& error) {
  give_up(error.what());
  return std::nullopt;
}

// A failure here ends the campaign, which leaves the candidate in the spool.
Execution HeapReplay::confirm(ByteView input, const WithHeapCheck& request) {
  if (session_ == nullptr) return {};
  running().settings.target.passed_heap_errors = request.passed_errors;
  Execution execution = running().driver.run_fresh(input);
  execution.is_silent = execution.outcome == Outcome::crash;
  execution.passed_heap_errors = execution.is_silent ? request.passed_errors : 0;
  return execution;
}

}  // namespace braid::detail
