// The life of an emulator process: start-up, the snapshot, and then one run after another.
//
// At the snapshot the process becomes the supervisor, which forks workers. A worker makes a run and
// restores the snapshot in place, again and again. A run is irreversible once it has done something
// that a restore cannot undo. Its worker then dies with it, and the supervisor forks another.
#pragma once

#include <string_view>
#include <vector>

#include <braid/emulator/snapshot/jobs.hpp>

namespace braid::runtime {

struct Run {
  protocol::Job& job;
  ByteView input;
  ByteView file;  // The part of the input that no fuzzed argument has taken.
};

// What the subsystems that have been restored so far tell the rest.
struct Restoration {
  bool files_changed = false;
};

// A part of the runtime whose state has to follow the runs. It overrides the steps that it needs.
class Subsystem {
 public:
  // Before the process becomes the supervisor.
  virtual void snapshot() {}

  // In each new worker. If it is not `restorable`, it will make only one run.
  virtual void start_worker(bool /*restorable*/) {}

  virtual void start_run(Run& /*run*/) {}

  // The run is about to load another program into this emulator. It is irreversible by then.
  virtual void leave_program() {}

  // Once a run has loaded a program with execve. In a new emulator, none of the above came before.
  virtual void join_run(protocol::Job& /*job*/) {}

  // Another of the guest's threads is about to run. The arguments are their ids.
  virtual void switch_thread(pid_t /*from*/, pid_t /*to*/) {}

  // The run has become irreversible. From now on, other processes may exist.
  virtual void abandon() {}

  // In the worker, after a run that was reversible.
  virtual void restore(Restoration& /*restoration*/) {}

  // In the supervisor, after a worker has died.
  virtual void clean_up() {}

 protected:
  ~Subsystem() = default;
};

// Takes the subsystems through each step. The steps that undo go through them in reverse order.
class Lifecycle {
 public:
  explicit Lifecycle(Jobs& jobs) : jobs_(jobs) {}

  void add(Subsystem& subsystem) { subsystems_.push_back(&subsystem); }

  void snapshot();
  void start_worker(bool restorable);
  void start_run();
  void leave_program();
  void join_run();
  void switch_thread(pid_t from, pid_t to);
  void restore();
  void clean_up();

  // These do nothing during start-up. `cause` is shown to the user.
  void become_irreversible(std::string_view cause);
  void expect_blocking();

  [[nodiscard]] bool in_run() const { return in_run_; }
  [[nodiscard]] bool irreversible() const { return irreversible_; }
  [[nodiscard]] bool restorable() const { return restorable_; }

 private:
  Jobs& jobs_;
  std::vector<Subsystem*> subsystems_;
  bool in_run_ = false;
  bool irreversible_ = false;
  bool restorable_ = false;
};

}  // namespace braid::runtime
