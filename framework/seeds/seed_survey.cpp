#include <braid/framework/seeds/seed_survey.hpp>

#include <algorithm>
#include <chrono>
#include <numeric>
#include <system_error>
#include <utility>

#include <fmt/core.h>

#include <braid/base/text.hpp>

namespace braid::framework {
namespace {

int vote_for_exit(const Execution& run) {
  if (run.is_idle_hang()) return -1;
  return run.outcome == Outcome::exit ? 1 : 0;
}

// Changes one setting for one run.
Execution run_with(auto& setting, std::uint64_t value, const SeedSurvey::Runner& runner,
                   ByteView seed) {
  const auto given = std::exchange(setting, value);
  try {
    const Execution result = runner(seed);
    setting = given;
    return result;
  } catch (...) {
    setting = given;
    throw;
  }
}

bool may_need_time(const Execution& run) {
  return run.outcome == Outcome::timeout && run.stall != Stall::deadlock;
}

bool has_ended(const Execution& run) {
  return run.outcome == Outcome::exit || run.outcome == Outcome::crash || run.is_idle_hang();
}

}  // namespace

SeedSurvey::SeedSurvey(Target& target, const Session& session, std::vector<InputFile> seeds,
                       Runner runner)
    : target_(target), session_(session), seeds_(std::move(seeds)), runner_(std::move(runner)) {}

Execution SeedSurvey::run(ByteView seed) {
  tried_.insert(content_hash(seed));
  for (;;) {
    const Execution result = run_warm(seed);
    note(result);
    const bool is_idle = result.is_idle_hang();
    if (!may_need_time(result) || (target_.timeout_ms && !is_idle)) return result;
    if (const std::optional<Help> help = step_that_helps(seed, is_idle)) {
      if (target_.timeout_ms) return result;
      if (help->run.outcome == Outcome::crash) {
        target_.slow_crash_ms = std::max(target_.slow_crash_ms, help->step.limit_ms);
        return help->run;
      }
      raise_limit(help->step);
      continue;
    }
    if (!is_idle || target_.idle != Target::Idle::undecided ||
        look_ahead_until(some_exit_with_0_)) {
      return result;
    }
    if (allow_long_sleep(seed)) continue;
    // A linter or a search exits with 1 on good seeds too, so such exits can outvote idle ones.
    const auto add_vote = [&](int lead, const InputFile& file) {
      const std::optional<Bytes> other = read(file);
      return other ? lead + vote_for_exit(runner_(*other)) : lead;
    };
    if (some_exit_ && std::accumulate(seeds_.begin(), seeds_.end(), 0, add_vote) > 0) {
      target_.idle = Target::Idle::is_hang;
      return result;
    }
    target_.idle = Target::Idle::is_exit;
    session_.notice(
        "the target goes idle instead of exiting, so a run ends there, and counts as exit 0");
  }
}

void SeedSurvey::run_all() {
  for (const InputFile& file : seeds_) {
    if (const std::optional<Bytes> seed = read(file)) run(*seed);
  }
  conclude();
}

void SeedSurvey::conclude() {
  if (some_exit_ && target_.idle == Target::Idle::undecided) target_.idle = Target::Idle::is_hang;
}

std::optional<Bytes> SeedSurvey::read(const InputFile& file) const try {
  Bytes seed = file.read(target_.max_len);
  if (seed.empty()) return std::nullopt;
  session_.settings.fit(seed);
  return seed;
} catch (const std::system_error&) {
  return std::nullopt;
}

// The first run of new code is slow, so it proves nothing. A seed that still takes half the limit
// leaves no room for its mutants, which would pass for hangs.
Execution SeedSurvey::run_warm(ByteView seed) {
  using Clock = std::chrono::steady_clock;
  const std::uint64_t half_ms = target_.time_limit_ms() / 2;
  bool is_slow = false;
  const auto run_timed = [&] {
    const Clock::time_point start = Clock::now();
    const Execution result = runner_(seed);
    is_slow = !target_.timeout_ms && result.outcome == Outcome::exit &&
              Clock::now() - start >= std::chrono::milliseconds(half_ms);
    return result;
  };
  Execution result = run_timed();
  if (is_slow || (result.outcome == Outcome::timeout && !result.is_stalled())) result = run_timed();
  if (target_.timeout_ms || result.outcome != Outcome::exit) return result;

  // Work repeats on any machine, but is too rough a measure for more than the first step.
  const bool is_first_step = target_.time_limit_ms() < near_step.limit_ms;
  if (is_slow || (is_first_step && result.work >= half_ms * work_per_millisecond)) {
    raise_limit(is_first_step ? near_step : far_step);
  }
  return result;
}

Execution SeedSurvey::run_within(ByteView seed, std::uint64_t limit_ms) {
  return run_with(target_.timeout_ms, limit_ms, runner_, seed);
}

// What ends a long wait with an error is more likely a watchdog than the end of the seed's work.
std::optional<SeedSurvey::Help> SeedSurvey::step_that_helps(ByteView seed, bool is_idle) {
  for (const Step step : {near_step, far_step}) {
    const bool is_near = step.limit_ms == near_step.limit_ms;
    if (step.patience_ms <= target_.time_limit_ms()) continue;
    if (!is_near && !is_idle && !may_wait_long()) break;
    const Execution patient = run_within(seed, step.patience_ms);
    const Help help{step, patient};
    if (patient.faulted()) return help;
    if (!is_idle && has_ended(patient)) return help;
    if (patient.outcome == Outcome::exit && patient.stall == Stall::none) {
      const bool is_watchdog =
          is_idle && patient.code != 0 && (!is_near || look_ahead_until(some_exit_with_0_));
      return is_watchdog ? std::nullopt : std::optional(help);
    }
    if (patient.outcome != Outcome::timeout || patient.is_idle_hang() != is_idle) break;
  }
  return std::nullopt;
}

// Before going idle is taken for the end of a run, this seed and the first few get to sleep on.
bool SeedSurvey::allow_long_sleep(ByteView seed) {
  constexpr std::size_t most_seeds = 4;
  if (std::exchange(has_slept_long_, true)) return false;
  std::optional<std::uint64_t> sleep_ms = sleep_that_ends(seed);
  for (std::size_t index = 0; !sleep_ms && index < std::min(seeds_.size(), most_seeds); ++index) {
    const std::optional<Bytes> other = read(seeds_[index]);
    if (other && !std::ranges::equal(*other, seed)) sleep_ms = sleep_that_ends(*other);
  }
  if (!sleep_ms) return false;
  target_.long_sleep_ms = 2 * *sleep_ms;
  session_.notice(fmt::format("a seed sleeps long, so a run may skip {} s of sleep",
                              with_commas(target_.long_sleep_ms / 1000)));
  return true;
}

// Nothing if the seed does not exit by sleeping longer. A crash is then a watchdog's, and so is an
// error if other seeds need no such sleep. Nor is it worth it if a ticker makes the sleep costly.
std::optional<std::uint64_t> SeedSurvey::sleep_that_ends(ByteView seed) {
  const Execution brief = runner_(seed);
  if (!brief.is_idle_hang()) return std::nullopt;
  for (const std::uint64_t seconds : {30U, 300U, 3'600U, 36'000U}) {
    const Execution patient = run_with(target_.long_sleep_ms, 1000 * seconds, runner_, seed);
    if (patient.outcome == Outcome::exit && (patient.code == 0 || !some_exit_)) {
      note(patient);
      return 1000 * seconds;
    }
    if (!patient.is_idle_hang() || patient.work > brief.work + work_per_millisecond) break;
  }
  return std::nullopt;
}

// Unlike sleeping, computing takes real time, and the seed may never end. So a long wait is for one
// seed, when no other is usable, and the campaign has time to spare.
bool SeedSurvey::may_wait_long() {
  const std::optional<std::uint64_t> seconds = session_.settings.seconds;
  if (seconds && *seconds < 2 * far_step.patience_ms / 1000) return false;
  return !std::exchange(has_waited_long_, true) && !look_ahead_until(some_exit_);
}

void SeedSurvey::raise_limit(Step step) {
  if (step.limit_ms <= target_.implicit_timeout_ms) return;
  target_.implicit_timeout_ms = step.limit_ms;
  session_.notice(fmt::format("a seed is slow, so the time limit is now {} ms; --timeout sets it",
                              with_commas(step.limit_ms)));
}

void SeedSurvey::note(const Execution& run) {
  if (run.outcome != Outcome::exit) return;
  some_exit_ = true;
  some_exit_with_0_ = some_exit_with_0_ || run.code == 0;
}

// Runs the seeds that have not had their turn, until `seen` is set. They too may be slow.
bool SeedSurvey::look_ahead_until(const bool& seen) {
  for (; !seen && next_ahead_ < seeds_.size(); ++next_ahead_) {
    const std::optional<Bytes> seed = read(seeds_[next_ahead_]);
    if (!seed || tried_.contains(content_hash(*seed))) continue;
    const std::uint64_t limit = target_.time_limit_ms();
    const Execution result = run_within(*seed, std::max(limit, near_step.patience_ms));
    note(result.is_idle_hang() ? run_within(*seed, std::max(limit, far_step.patience_ms)) : result);
  }
  return seen;
}

}  // namespace braid::framework
