// The guest's threads take turns on one host thread, so a run repeats exactly, and they are all
// part of the snapshot.
//
// A turn lasts until the thread blocks, or has done a fixed amount of work. A system call that
// would block parks its thread and is restarted, so its owner is called again when the thread
// wakes. After its last thread, a process hands the turn to the next (kernel/processes/turns.hpp).
// The run is idle when every thread of every process is parked. The clock then skips to the next
// deadline, and if there is none within the time limit, the run is over.
#pragma once

#include <span>

#include <braid/emulator/kernel/threads/thread.hpp>
#include <braid/emulator/snapshot/lifecycle.hpp>

namespace braid::runtime {

class Scheduler final : public Subsystem {
 public:
  explicit Scheduler(Runtime& runtime) : runtime_(runtime) {}

  // In a new program, or the child of a fork. The current thread becomes the only one.
  void start_process(pid_t id);

  // Ends every thread. The process then only hands turns on.
  void end_process();

  // Whether the process is neither stopped, nor waiting in a vfork, nor ended.
  [[nodiscard]] bool may_run() const;
  [[nodiscard]] bool has_other_processes() const;

  // Whether a call that blocked on the host would hold nothing up.
  [[nodiscard]] bool is_alone() const { return live_threads() == 1 && !has_other_processes(); }

  [[nodiscard]] Thread& current() { return state_.threads[state_.current]; }
  [[nodiscard]] std::span<Thread> threads() { return state_.threads; }
  [[nodiscard]] Thread* find(pid_t id);
  [[nodiscard]] std::size_t live_threads() const;

  // The signals that would not wake the thread.
  [[nodiscard]] SignalSet refused_by(const Thread& thread);

  // Adds the child of a clone. `tls` may be null. References to threads do not survive this.
  Thread& add_thread(Address stack, const std::uint64_t* tls);

  // Before the snapshot, the other threads and processes get some turns, so that no run has to
  // repeat their own start-up. Returns whether the current thread has to wait for that.
  [[nodiscard]] bool let_others_settle();

  void end_turn() { state_.turn_over = true; }

  // For the owner of a call that may block. The first gives the call's wait, which on its first
  // attempt is new, with that timeout. The second gives what the call is to return: a restart, with
  // the thread parked, or EINTR. It gives nothing if the deadline has passed.
  Wait& wait(std::optional<Duration> timeout = std::nullopt);
  [[nodiscard]] Answer block();
  [[nodiscard]] Duration time_left();

  // Whether a call can simply block on the host, because nothing else here could happen meanwhile.
  [[nodiscard]] bool host_may_block() const;

  // What a call returns if the host has interrupted it while other processes ran.
  [[nodiscard]] Result resume_call();

  void after_call() {
    if (!current().parked) current().wait.reset();
  }
  void count_work(Work work);
  void at_safe_point();

 private:
  struct State {
    std::vector<Thread> threads{1};
    std::size_t current = 0;
    Work work_of_turn = 0;
    unsigned spins = 0;
    bool turn_over = false;
    unsigned settling_turns = 0;
  };

  void snapshot() override;
  void restore(Restoration& /*restoration*/) override { state_ = at_snapshot_; }

  [[nodiscard]] bool takes_turns() const {
    return state_.threads.size() > 1 || has_other_processes();
  }
  [[nodiscard]] bool choose_next();
  [[nodiscard]] bool choose_thread(std::size_t first);
  [[nodiscard]] protocol::Needs needs() const;
  [[nodiscard]] std::optional<Duration> own_deadline() const;
  void catch_up();
  void switch_to(std::size_t index);
  void wake_by_time();
  [[nodiscard]] std::vector<pollfd> awaited_descriptors() const;
  void wake_by_descriptors();
  void idle();
  void wait_on_host(std::optional<Duration> deadline);
  void end_idle_run();

  Runtime& runtime_;
  State state_;
  State at_snapshot_;
};

}  // namespace braid::runtime
