// LinuxThreads, which the C libraries of older firmware use. Each of its threads is a process that
// shares everything with its parent: it has its own id, gets its own signals, and is waited for.
// Here they are threads like any other, and these calls keep up the appearance.
//
// Each function owns a system call, and hands it on unless it concerns such a thread.
#pragma once

#include <braid/emulator/kernel/syscall.hpp>

namespace braid::runtime::linux_threads {

Result getpid(Runtime& runtime, const Syscall& call);
Result getppid(Runtime& runtime, const Syscall& call);
Result kill(Runtime& runtime, const Syscall& call);
Result wait4(Runtime& runtime, const Syscall& call);
Result exit(Runtime& runtime, const Syscall& call);
Result exit_group(Runtime& runtime, const Syscall& call);

}  // namespace braid::runtime::linux_threads
