// The reasons for which a campaign ends, other than its count of executions.
#pragma once

#include <chrono>
#include <optional>

#include <braid/base/process/interrupt.hpp>
#include <braid/framework/settings.hpp>
#include <braid/framework/status.hpp>

namespace braid::framework::loop {

class StopConditions {
 public:
  explicit StopConditions(const Settings& settings) : settings_(settings) {}

  [[nodiscard]] bool should_stop();

  [[nodiscard]] bool interrupted() const { return interrupt_.requested(); }
  [[nodiscard]] bool out_of_time() const;
  [[nodiscard]] bool found_awaited_crash() const { return found_crash_ && settings_.until_crash; }

  void note_crash() { found_crash_ = true; }
  // Also called when the fuzzing begins, to start the wait for a find.
  void note_find() { last_find_ = Clock::now(); }
  void note(const Status& status);

  // While a Grace exists, a stop is put off for some seconds, so that a finding can be confirmed.
  class Grace {
   public:
    explicit Grace(StopConditions& conditions) : conditions_(conditions) { ++conditions_.graces_; }
    ~Grace() { --conditions_.graces_; }
    Grace(const Grace&) = delete;
    Grace& operator=(const Grace&) = delete;

   private:
    StopConditions& conditions_;
  };

 private:
  using Clock = std::chrono::steady_clock;

  const Settings& settings_;
  Interrupt interrupt_;
  Clock::time_point start_ = Clock::now();
  std::optional<Clock::time_point> last_find_;
  std::optional<Clock::time_point> grace_ends_;
  unsigned graces_ = 0;
  bool found_crash_ = false;
  bool run_dry_ = false;
};

}  // namespace braid::framework::loop
