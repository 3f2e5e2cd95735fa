// What it takes to unwind a process's stack, besides a copy of the stack. These are plain data,
// because the emulator writes them directly.
#pragma once

#include <cstdint>

namespace braid {

enum class Machine : std::uint8_t { x86_64, x86_32, arm, aarch64, mips, mipsel };

[[nodiscard]] constexpr bool is_mips(Machine machine) {
  return machine == Machine::mips || machine == Machine::mipsel;
}

// The registers that lead to a frame's caller. An address of Thumb or MIPS16 code has its lowest
// bit set. On MIPS, `fp` is $30 and `lr` is $31.
struct FrameRegisters {
  std::uint64_t pc;
  std::uint64_t sp;
  std::uint64_t fp;
  std::uint64_t lr;
};

// Executable pages, and the module that they came from.
struct CodeMapping {
  std::uint64_t start;
  std::uint64_t end;
  std::uint64_t file_start;  // Where offset 0 of the file would be.
  std::uint32_t module;
  std::uint32_t is_runtime;  // The module is the loader, or a language's or sanitizer's library.
};

}  // namespace braid
