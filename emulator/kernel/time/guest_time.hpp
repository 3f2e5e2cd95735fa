// The guest's struct timespec and struct timeval.
#pragma once

#include <chrono>
#include <optional>

#include <braid/emulator/kernel/syscall.hpp>

namespace braid::runtime {

using Duration = std::chrono::nanoseconds;

// How one call lays out a time: two fields, the seconds and a fraction.
class TimeFormat {
 public:
  static TimeFormat timespec(const Syscall& call) { return {call.narrow ? 4U : 8U, Duration(1)}; }
  static TimeFormat timeval() { return {bridge_word_size, Duration(1000)}; }

  [[nodiscard]] std::size_t size() const { return 2 * field_size_; }

  // Both return 0, or the call's failure.
  [[nodiscard]] Result load(Address from, Duration& time) const;
  [[nodiscard]] Result store(Address to, Duration time) const;

  // For a time that the caller need not ask for, or need not give.
  [[nodiscard]] Result store_if_wanted(Address to, Duration time) const {
    return to != 0 ? store(to, time) : 0;
  }
  [[nodiscard]] Result load_if_given(Address from, std::optional<Duration>& time) const {
    return from != 0 ? load(from, time.emplace()) : 0;
  }

 private:
  TimeFormat(std::size_t field_size, Duration unit) : field_size_(field_size), unit_(unit) {}

  std::size_t field_size_;
  Duration unit_;  // Of the fraction.
};

}  // namespace braid::runtime
