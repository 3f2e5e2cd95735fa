// The guest's processes take turns, as its threads do: one runs, and the others sleep until it
// hands the turn on. So a run with children repeats exactly, they share one clock, and the run is
// known to be idle when none of them can go on.
//
// A call on the host may block although the runtime does not expect it to. Another process then
// takes the turn, and the clock runs freely from there on.
#pragma once

#include <csignal>
#include <functional>
#include <utility>

#include <braid/emulator/kernel/processes/process_tree.hpp>
#include <braid/emulator/kernel/time/clock.hpp>

namespace braid::runtime {

class Turns {
 public:
  using Phase = protocol::ProcessTable::Phase;

  Turns(ProcessTree& tree, Clock& clock, Lifecycle& lifecycle)
      : tree_(tree), table_(tree.table()), clock_(clock), lifecycle_(lifecycle) {}

  // This process has done something that may end another's wait.
  void note_progress() { ++table_.common.progress; }

  // Lets the next process run, and returns true when this one has the turn again. Returns false at
  // once if no other has anything to do.
  bool pass(const protocol::Needs& needs);
  void pass_to(const ProcessRecord& process);

  // For a new child, and for a process that will never need the turn again.
  void await();
  void leave();

  // Whether others have run since the last call, and whether the host has sent a signal meanwhile.
  [[nodiscard]] bool was_absent() const { return was_absent_; }
  [[nodiscard]] bool take_absence() { return std::exchange(was_absent_, false); }
  [[nodiscard]] bool take_interruption() { return std::exchange(was_interrupted_, false); }

  // The earliest of the other processes'.
  [[nodiscard]] std::optional<Duration> next_deadline() const;

  // Makes a call that might block. Another process's signal ends it with EINTR.
  Result call_host(const std::function<Result()>& call);

  // Lets the others run until that process of the host's has ended, and gives it their signals.
  [[nodiscard]] siginfo_t stand_in_for(pid_t native);

  // Whether the run, or the start-up, has been stopped for a round.
  [[nodiscard]] bool stopped() const { return table_.phase != Phase::running; }
  void stop() {
    if (!stopped()) table_.phase = Phase::stopping;
  }

  // Each process of the snapshot calls this, and takes the step in its turn. The leader is first,
  // and it returns when all have.
  void round(Phase phase, const std::function<void()>& step);

  // After the round that starts a run.
  void resume();

  // Ends this process and the leader, which has the supervisor end all the others.
  [[noreturn]] void end_workers() const;

 private:
  [[nodiscard]] HostProcess& own_host() const { return tree_.host_of(tree_.own()); }
  [[nodiscard]] bool holds_turn() const { return table_.turn == tree_.slot_of(tree_.own()); }
  [[nodiscard]] const ProcessRecord* next(bool defers) const;
  [[nodiscard]] const ProcessRecord* first_other(const auto& wanted) const;
  void give(const ProcessRecord& process);
  void publish_clock();
  void sleep_until_turn();
  void look_at_holder();
  void bury(ProcessRecord& process);

  ProcessTree& tree_;
  protocol::ProcessTable& table_;
  Clock& clock_;
  Lifecycle& lifecycle_;
  bool was_absent_ = false;
  bool was_interrupted_ = false;
};

}  // namespace braid::runtime
