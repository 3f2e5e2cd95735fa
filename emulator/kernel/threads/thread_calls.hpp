// The calls that start, name, pause and end one of the guest's threads.
#pragma once

#include <braid/emulator/kernel/syscall.hpp>
#include <braid/emulator/kernel/threads/thread.hpp>

namespace braid::runtime::thread_calls {

// For a clone whose flags ask for a thread.
Result clone(Runtime& runtime, const Syscall& call);
Result exit(Runtime& runtime, const Syscall& call);

Result gettid(Runtime& runtime, const Syscall& call);
Result set_tid_address(Runtime& runtime, const Syscall& call);
Result set_robust_list(Runtime& runtime, const Syscall& call);

// The two forms of prctl.
Result set_name(Runtime& runtime, const Syscall& call);
Result get_name(Runtime& runtime, const Syscall& call);

Result sched_yield(Runtime& runtime, const Syscall& call);
Result nanosleep(Runtime& runtime, const Syscall& call);
Result clock_nanosleep(Runtime& runtime, const Syscall& call);

[[nodiscard]] std::array<char, 16> name_of(const Thread& thread);

}  // namespace braid::runtime::thread_calls
