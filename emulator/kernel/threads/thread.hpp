// One of the guest's threads, and what it may be waiting for.
#pragma once

#include <poll.h>

#include <memory>
#include <optional>
#include <vector>

#include <braid/emulator/kernel/signals/guest_signal.hpp>
#include <braid/emulator/kernel/time/guest_time.hpp>

namespace braid::runtime {

// What a blocked system call keeps from one attempt to the next. Any of it may wake the thread.
struct Wait {
  std::optional<Duration> deadline;  // On the scale of Clock::elapsed.
  std::vector<pollfd> descriptors;

  Address futex = 0;
  std::uint32_t futex_bits = 0;
  std::uint64_t place_in_queue = 0;
  bool woken = false;  // By another thread, through the futex.

  std::optional<SignalSet> mask;  // The signals that are blocked while it waits.
  SignalSet awaited = 0;          // The signals that the call itself takes.
  bool restarts = false;          // After a handler with SA_RESTART.

  bool awaits_process = false;  // The call is tried again whenever another process has run.
  bool looks_again = false;     // Nothing tells when it ends, so it is tried from time to time.
  std::uint64_t bytes_done = 0;

  // A call keeps its file, even if that loses its descriptor or its name meanwhile.
  int subject = -1;  // The call's first argument, if that is the descriptor that it waits for.
  int held = -1;     // What keeps the file then. It is closed when the call ends.
};

// A signal's handler that has yet to return.
struct HandlerFrame {
  Address stack_pointer;
  SignalSet blocked_beyond_host;  // Before it was entered.
};

struct EndedChild {
  pid_t id;
  int status;  // As wait4 gives it.
};

struct Thread {
  pid_t id = 0;
  bool parked = false;
  bool exited = false;
  std::optional<Wait> wait{};
  std::optional<Duration> wakes_at{};

  // These two are out of date while it is the current thread. A context never changes, so the
  // snapshot can share it.
  std::shared_ptr<const std::uint8_t[]> context{};
  SignalSet blocked = 0;

  SignalSet blocked_beyond_host = 0;  // The part of the mask that QEMU cannot hold.
  std::vector<HandlerFrame> handlers{};
  std::vector<GuestSignal> signals{};
  std::optional<SignalSet> mask_of_last_call{};  // If a signal has just ended such a wait.
  Address cleared_at_exit = 0;
  Address robust_list = 0;
  std::optional<std::array<char, 16>> name{};  // If it has one other than the program's.

  // For linux_threads.hpp. Only a thread that passes for a process has a parent.
  pid_t parent = 0;
  int exit_signal = 0;
  std::vector<EndedChild> ended_children{};

  Duration cpu_time{};    // Of its finished turns.
  Duration turn_began{};  // The process's CPU time then.
};

// Nothing stands for never.
inline std::optional<Duration> earlier(std::optional<Duration> one, std::optional<Duration> other) {
  return one && other ? std::min(one, other) : (one ? one : other);
}

}  // namespace braid::runtime
