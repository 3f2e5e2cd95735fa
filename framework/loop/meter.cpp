#include <braid/framework/loop/meter.hpp>

#include <algorithm>
#include <ctime>

#include <fmt/core.h>

namespace braid::framework::loop {

void Meter::continue_from_totals() {
  seconds_at_start_ = totals.seconds;
  execs_at_start_ = execs_when_measured_ = totals.execs;
}

std::string Meter::moment() const {
  return fmt::format("time:{:.0f},execs:{}", (seconds_at_start_ + session_seconds()) * 1000,
                     totals.execs);
}

void Meter::count_find() {
  const double now = seconds_at_start_ + session_seconds();
  totals.longest_without_find =
      std::max(totals.longest_without_find, now - totals.seconds_at_last_find);
  totals.seconds_at_last_find = now;
  totals.last_find = std::time(nullptr);
}

void Meter::begin_cycle(std::size_t queue_size) {
  queue_size_at_cycle_ = queue_size;
  turns_in_cycle_ = 0;
}

void Meter::count_turn(std::size_t corpus_size, std::size_t queue_size) {
  if (++turns_in_cycle_ < corpus_size) return;
  ++totals.cycles;
  totals.cycles_without_finds =
      queue_size == queue_size_at_cycle_ ? totals.cycles_without_finds + 1 : 0;
  begin_cycle(queue_size);
}

void Meter::report(Status& status) {
  constexpr double speed_period = 1;  // Seconds.
  const double now = session_seconds();
  totals.seconds = seconds_at_start_ + now;
  if (now - speed_measured_at_ >= speed_period) {
    speed_ = static_cast<double>(totals.execs - execs_when_measured_) / (now - speed_measured_at_);
    speed_measured_at_ = now;
    execs_when_measured_ = totals.execs;
  }
  status.totals = totals;
  status.execs_per_second =
      status.final || speed_ == 0 ? static_cast<double>(session_execs()) / now : speed_;
}

}  // namespace braid::framework::loop
