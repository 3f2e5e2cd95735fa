// What /proc says of the guest's processes and threads. The host's knows neither the fixed process
// ids nor the threads. Each function owns a system call, and leaves other files to Files.
#pragma once

#include <braid/emulator/kernel/syscall.hpp>

namespace braid::runtime::process_files {

Result open(Runtime& runtime, const Syscall& call);      // For `stat`, `status` and `comm`.
Result write(Runtime& runtime, const Syscall& call);     // For `comm`.
Result readlink(Runtime& runtime, const Syscall& call);  // For `self` and `thread-self`.
Result getdents(Runtime& runtime, const Syscall& call);  // For /proc itself, and `task`.

}  // namespace braid::runtime::process_files
