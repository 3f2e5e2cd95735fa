// The emulator's end of the queue of jobs. One process uses it at a time: the worker, or after its
// death the supervisor.
#pragma once

#include <braid/emulator/guest.hpp>

namespace braid::runtime {

class Jobs {
 public:
  explicit Jobs(protocol::Channel& channel) : channel_(channel), control_(channel.control) {}

  // The job that is running, or will be next.
  [[nodiscard]] std::uint32_t number() const { return control_.completed.load(); }
  [[nodiscard]] protocol::Job& current() const { return channel_.current_job(); }
  [[nodiscard]] ByteView input() const;

  // Whether the current job has been submitted, and whether it is a fresh or a cancelled one.
  [[nodiscard]] bool pending() const { return control_.submitted.load() != number(); }
  [[nodiscard]] bool fresh() const { return pending() && control_.fresh; }
  [[nodiscard]] bool cancelled() const { return pending() && current().cancelled; }

  [[nodiscard]] protocol::Clock::duration time_limit() const { return current().time_limit; }

  [[nodiscard]] bool running() const { return deadline() != protocol::Clock::time_point{}; }
  [[nodiscard]] protocol::Clock::time_point started() const { return control_.started.load(); }
  [[nodiscard]] protocol::Clock::time_point deadline() const { return control_.deadline.load(); }

  void await_next();
  void start_clock();

  // The run may block from now on, so the supervisor gives it no more than its patience.
  void expect_blocking();

  // Hands the result to the executor. The job has its ending.
  void finish();

  // Forgets a run that was cut off through no fault of its own, so that it is made again.
  void discard();

  // Hands them back to the executor without running them.
  void skip_cancelled();

 private:
  protocol::Channel& channel_;
  protocol::Control& control_;
};

}  // namespace braid::runtime
