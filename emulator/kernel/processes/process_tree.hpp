// The guest's processes and their relations: parents, groups, sessions, and the signals that they
// send one another. None of this is the host's, so ids repeat from run to run, and a process that
// has ended is back after a restore.
#pragma once

#include <span>
#include <vector>

#include <braid/emulator/kernel/identity.hpp>
#include <braid/emulator/snapshot/lifecycle.hpp>

namespace braid::runtime {

using protocol::HostProcess;
using protocol::PostedSignal;
using protocol::ProcessRecord;
using protocol::Slot;

// For an id of the host's. A zombie is not gone yet.
[[nodiscard]] bool is_gone(pid_t on_host);

// The SIGCHLD that tells of the child's latest status.
[[nodiscard]] PostedSignal news_of(const ProcessRecord& child, uid_t user);

class ProcessTree final : public Subsystem {
 public:
  // `own` is where this process keeps its slot.
  ProcessTree(protocol::ProcessTable& table, Slot& own) : table_(table), own_(own) {}

  // In the executor's own emulator, which is the first process.
  void plant();

  [[nodiscard]] protocol::ProcessTable& table() const { return table_; }
  [[nodiscard]] protocol::ProcessTable::Common& common() const { return table_.common; }

  // The guest can overwrite the table, so a slot is never trusted.
  [[nodiscard]] ProcessRecord& at(Slot slot) const {
    return table_.records[slot % protocol::max_processes];
  }
  [[nodiscard]] std::span<ProcessRecord> records() const {
    return std::span(table_.records).first(std::min(common().slots_used, protocol::max_processes));
  }
  [[nodiscard]] ProcessRecord& own() const { return at(own_); }
  [[nodiscard]] ProcessRecord& leader() const { return at(common().leader); }
  [[nodiscard]] Slot slot_of(const ProcessRecord& process) const {
    return static_cast<Slot>(&process - table_.records.data());
  }
  [[nodiscard]] HostProcess& host_of(const ProcessRecord& process) const {
    return table_.hosts[slot_of(process)];
  }

  // Both give null if there is none. A zombie has no process on the host.
  [[nodiscard]] ProcessRecord* find(pid_t id) const;
  [[nodiscard]] ProcessRecord* find_by_host(pid_t on_host) const;

  // Whether any other process is alive.
  [[nodiscard]] bool has_others() const { return common().alive > (own().alive() ? 1U : 0U); }

  // For a process or a thread.
  [[nodiscard]] pid_t new_id() const { return ++common().last_id; }

  // Null if the table is full. The child then calls `become`.
  [[nodiscard]] ProcessRecord* add_child() const;
  void become(const ProcessRecord& child) { own_ = slot_of(child); }
  void take_back(ProcessRecord& child) const;

  // These tell the parent. A `status` is as wait4 gives it.
  void end(ProcessRecord& process, int status) const;
  void stop(ProcessRecord& process, int signal) const;

  // For a process that has said that it will not wait for its children.
  void forget_ended_children() const;

  // Returns false if the process has too many real-time signals waiting.
  bool post(ProcessRecord& process, const PostedSignal& signal) const;
  [[nodiscard]] std::vector<PostedSignal> collect_signals() const;

  // Has the host signal the process, provided that it is still one of the emulator's session.
  void signal_on_host(const ProcessRecord& process, int signal) const;

  // Marks the processes that are alive as the snapshot's, Their leader is this one's oldest
  // living ancestor, or this one itself.
  void choose_for_snapshot() const;
  [[nodiscard]] bool leads() const { return common().leader == own_; }
  [[nodiscard]] bool snapshot_has_others() const { return snapshot_has_others_; }

  // Makes the table as it was at the snapshot. It is for the leader, while no other process runs.
  void put_back() const;

  // The calls on groups and sessions.
  Result getpgid(const Syscall& call);
  Result getpgrp(const Syscall& /*call*/) { return own().group; }
  Result getsid(const Syscall& call);
  Result setpgid(const Syscall& call);
  Result setsid(const Syscall& call);
  Result getpid(const Syscall& /*call*/) { return own().id; }
  Result getppid(const Syscall& /*call*/) { return own().parent; }

 private:
  void snapshot() override;
  void start_worker(bool restorable) override;
  void start_run(Run& run) override;
  void restore(Restoration& /*restoration*/) override {
    if (leads()) put_back();
  }

  void report(ProcessRecord& process, int status) const;
  void find_parents_for_children(const ProcessRecord& process) const;
  [[nodiscard]] ProcessRecord* named_by(pid_t id) const;

  protocol::ProcessTable& table_;
  Slot& own_;
  bool snapshot_has_others_ = false;
  protocol::ProcessTable::Common saved_common_;
  std::vector<ProcessRecord> saved_records_;
  std::vector<PostedSignal> saved_signals_;
};

}  // namespace braid::runtime
