#include <braid/framework/loop/stop_conditions.hpp>

namespace braid::framework::loop {
namespace {

constexpr std::chrono::seconds longest_grace{10};

bool have_passed(std::optional<std::uint64_t> seconds,
                 std::chrono::steady_clock::time_point since) {
  return seconds &&
         std::chrono::duration<double>(std::chrono::steady_clock::now() - since).count() >=
             static_cast<double>(*seconds);
}

}  // namespace

bool StopConditions::should_stop() {
  if (!interrupted() && !found_awaited_crash() && !run_dry_ && !out_of_time()) return false;
  if (graces_ == 0) return true;
  if (!grace_ends_) grace_ends_ = Clock::now() + longest_grace;
  return Clock::now() >= *grace_ends_;
}

bool StopConditions::out_of_time() const { return have_passed(settings_.seconds, start_); }

void StopConditions::note(const Status& status) {
  const std::optional<std::uint64_t> cycles = settings_.dry_cycles;
  run_dry_ = run_dry_ || (last_find_ && have_passed(settings_.dry_seconds, *last_find_)) ||
             (cycles && status.totals.cycles_without_finds >= *cycles && status.pending == 0);
}

}  // namespace braid::framework::loop
