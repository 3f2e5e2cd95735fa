// The guest's processes. Each is an emulator process of its own, so what a kernel would keep about
// them is in shared memory. Only the process whose turn it is changes the table
// (kernel/processes/turns.hpp).
#pragma once

#include <sys/types.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstdint>

#include <braid/emulator/protocol/signal.hpp>

namespace braid::protocol {

inline constexpr std::uint32_t max_processes = 1024;

// A position in the table. A process keeps its slot for life.
using Slot = std::uint32_t;
inline constexpr Slot no_slot = max_processes;

// When a process that has given up its turn wants another.
struct Needs {
  bool runnable = false;
  bool watches = false;  // After any other process has run, because that may end one of its waits.
  bool defers = false;   // Once no other process can run.
  std::chrono::nanoseconds wakes_at = std::chrono::nanoseconds::max();
};

// The guest's view of a process. Ids are the guest's.
struct ProcessRecord {
  enum class State : std::uint8_t { none, alive, zombie };

  State state = State::none;
  pid_t id = 0;
  pid_t parent = 0;
  pid_t group = 0;
  pid_t session = 0;

  bool in_snapshot = false;
  bool stopped = false;
  bool has_news = false;  // Its parent has yet to wait for `status`.
  int status = 0;         // As wait4 gives it.
  std::chrono::nanoseconds cpu_time{};

  pid_t vfork_child = 0;  // It does not run until that process has executed a program or ended.
  bool adopts_orphans = false;
  int signal_when_orphaned = 0;

  Needs needs{};
  std::uint32_t progress_seen = 0;

  [[nodiscard]] bool alive() const { return state == State::alive; }
};

// A signal from one process to another. It suits a guest of any CPU.
struct PostedSignal {
  int number;
  int code;
  pid_t sender;
  int user;
  std::uint64_t value;
};

// The host's side of a process, which is not part of the snapshot.
struct HostProcess {
  // A process is `in_host_call` while it has the turn and might block. If it does block, another
  // takes the turn and marks it `away`. When the call returns it is `back`, and waits for the turn.
  // It is `native` while a program that no emulator can run does so in its place.
  enum class Presence : std::uint8_t { here, in_host_call, away, back, native };
  enum class Order : std::uint8_t { none, fork_worker, end_worker };

  std::atomic<pid_t> id;
  std::atomic<Presence> presence;
  Signal bell;  // Rung when it gets the turn.
  std::uint32_t posted_count;
  std::array<PostedSignal, 64> posted;

  // For a process of the snapshot: the one that forks its workers, and what that is to do next.
  pid_t keeper;
  Signal order;
};

struct ProcessTable {
  // What the processes are doing together. The last three are rounds, in which each has one turn.
  enum class Phase : std::uint8_t { running, stopping, snapshot, restore, start };

  // The rest of what a restore puts back.
  struct Common {
    Slot slots_used = 0;
    Slot slots_at_snapshot = 0;  // These are never used again.
    std::uint32_t alive = 0;
    pid_t last_id = 0;  // Of a process or a thread.
    Slot leader = 0;    // The main process. Its keeper is the supervisor.
    Slot reader = 0;    // The process whose call has led to the snapshot.
    pid_t traced = 0;   // The process that has been the first to receive input in a traced run.
    std::uint32_t progress = 0;

    // The clock, as the last process left it.
    std::chrono::nanoseconds elapsed{};
    std::chrono::steady_clock::time_point free_since{};  // Zero unless it runs freely.

    std::chrono::nanoseconds skipped{};  // Of idle time, in this run.
    std::uint32_t skips = 0;
    bool stalled = false;
    bool main_has_ended = false;  // The run has its ending, but others may still crash.
  };

  // What the child of a vfork has done to its stack before it exited.
  struct StackChanges {
    pid_t parent;
    std::uint64_t start;
    std::array<std::uint8_t, 16 << 10> flipped_bits;
  };

  // A process has an object of the host's that each run makes again. The first to claim it makes
  // it, and the others say where to send it (kernel/private/private_files.hpp).
  struct Claim {
    std::uint64_t object;
    std::uint32_t mailbox;
  };

  std::atomic<Slot> turn;
  std::atomic<Phase> phase;
  pid_t first_emulator;  // The executor's child.
  bool restorable;       // What the leader has told the other workers.
  Common common;
  std::array<ProcessRecord, max_processes> records;
  std::array<HostProcess, max_processes> hosts;
  StackChanges stack_changes;
  std::uint64_t changes_of_names;  // In the file system. It is never put back.
  std::uint32_t claim_count;
  std::array<Claim, 4096> claims;
  // The inodes of the socket pairs that have been made before the snapshot.
  std::uint32_t pair_count;
  std::array<std::array<ino_t, 2>, 256> socket_pairs;
};

}  // namespace braid::protocol
