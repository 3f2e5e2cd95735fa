// Checks of whole buffers, for code whose single accesses cannot be checked.
//
// The C library's string functions read whole words and vectors, and so go past the ends of blocks
// by design. What they may read follows from their arguments. System calls are checked in the same
// way, because the kernel's accesses are not translated.
#pragma once

#include <braid/emulator/heap/poison.hpp>
#include <braid/emulator/instrument/modules.hpp>
#include <braid/emulator/kernel/syscall.hpp>

namespace braid::runtime::heap {

// A bad access is a `read` or a `write` until its block has been looked up.
struct HeapError {
  CrashKind kind;
  Address address;
};

using Verdict = std::optional<HeapError>;

struct StringFunction {
  std::string_view name;
  Verdict (*check)(const Poison& poison, const Modules& modules);  // At the function's entry.
};

[[nodiscard]] std::span<const StringFunction> string_functions();

// Checks the bytes that a system call has read or written. Call it after the system call.
[[nodiscard]] Verdict check_system_call(const Poison& poison, const Syscall& call, Result result);

}  // namespace braid::runtime::heap
