// The host's CPU while it runs translated code.
//
// The guest's registers, flags and stack are the host's own, but for r11. Translated code uses that
// as its scratch register, and keeps the guest's value in the Machine, which it reaches relative to
// the program counter.
#pragma once

#include <cstdint>

#include <braid/emulator/native/native.h>

namespace braid::runtime::native {

using Code = std::uint8_t*;

enum class Register : std::uint8_t {
  rax = 0,
  rcx = 1,
  rdx = 2,
  rsp = 4,
  rsi = 6,
  rdi = 7,
  r8 = 8,
  r9 = 9,
  r10 = 10,
  r11 = 11
};
inline constexpr Register scratch = Register::r11;

// As in EFLAGS: carry, parity, adjust, zero, sign and overflow.
inline constexpr std::uint32_t all_flags = 0x8d5;
inline constexpr std::uint32_t carry_flag = 1;

// Why translated code has stopped. It leaves a detail in the scratch register.
enum class Exit : std::uint32_t {
  unlinked,     // A direct jump or call has no fragment yet. The detail is its Link.
  missed,       // Nor has an indirect one. The detail is its target, and the Machine has its site.
  called,       // A call is to be logged. The detail is the host code that comes next.
  out_of_fuel,  // For the rest, the detail is where the guest goes on.
  elsewhere,    // That is in another module.
  system_call,  // That instruction is `syscall`.
  declined,     // That instruction is for TCG.
};

// While comparisons are watched, translated code writes a record of each (watching.cpp).
enum class Operation : std::uint8_t { other, subtraction, test, result, floats, truncation };

struct Form {
  Operation operation;
  std::uint8_t width;
  std::uint8_t condition = 0;
  bool holds = false;
  std::uint32_t padding = 0;
};

struct Operands {
  std::uint64_t left;
  std::uint64_t right;
  Form form;
};

struct Record {
  std::uint64_t site;
  Operands operands;
};

struct Machine {
  NativeCpu cpu;
  std::uint64_t detail;
  void* host_stack;
  const void* next;  // Where translated code is entered.
  void (*leave)();
  Exit exit;
  std::uint32_t site;
  std::uint64_t borrowed;  // The guest's value of a second scratch register.

  Operands flags_source;  // Of the operation that has set the flags.
  Operands floats;
  Record* records;
  Record* next_record;
  std::uint64_t pointer_bits;  // A call is logged if its first two arguments both have one of them.

  [[nodiscard]] std::uint64_t value_of(Register name) const {
    return cpu.registers[static_cast<std::size_t>(name)];
  }
};

// Whether the host has the instructions that the guest's CPU has as its base.
[[nodiscard]] bool host_is_able();

// Loads the guest's state and jumps to `code`. It returns once that has stored its exit and its
// detail, and has jumped to `braid_native_leave` with the Machine's address in the scratch
// register.
void run(Machine& machine, Code code);

extern "C" void braid_native_leave();

}  // namespace braid::runtime::native
