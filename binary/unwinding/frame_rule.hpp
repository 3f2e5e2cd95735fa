// A frame rule says how to get from a frame to its caller's at one instruction. Rules come from
// .eh_frame, from Go's table of functions, or from the code itself on 32-bit ARM and MIPS.
#pragma once

#include <braid/binary/disassembly/mips_code.hpp>
#include <braid/binary/elf/code_pointer.hpp>
#include <braid/binary/elf/go_table.hpp>

struct Dwarf_CFI_s;

namespace braid::binary {

struct FrameRule {
  // A register plus an offset or, if `loaded`, the word at that address.
  struct Value {
    enum class Base : std::uint8_t { unknown, sp, fp, lr, caller_sp };

    Base base = Base::unknown;
    std::int64_t offset = 0;
    bool loaded = false;
  };

  Value caller_sp{};
  Value return_address{};
  Value caller_fp{Value::Base::fp};
  bool outermost = false;
  bool of_signal = false;  // The "caller" made no call, but was interrupted by a signal.
  bool exact = false;      // If the rule leads to no caller, the stack need not be searched.
};

// Both take an address in the file, and return nothing if the table has no rule there.
[[nodiscard]] std::optional<FrameRule> eh_frame_rule(Dwarf_CFI_s* table, Machine machine,
                                                     std::uint64_t address);
[[nodiscard]] std::optional<FrameRule> go_rule(const GoTable& table,
                                               const GoTable::Function& function,
                                               std::uint64_t address, Machine machine);

// The distance to the nearest earlier instruction that pushes the link register. In a leaf
// function, that instruction belongs to another function.
[[nodiscard]] std::optional<std::int64_t> arm_prologue_before(const CodePointer& code);

// The rule for a function whose prologue starts at that distance. C code for 32-bit ARM has no
// unwinding table, and neither has much of its C library, `abort` included.
[[nodiscard]] FrameRule arm_rule(const CodePointer& code, std::int64_t prologue);

// The rule at an instruction, whose pointer is odd in MIPS16 code. C code for MIPS has no unwinding
// table either. `function` is the address at which its function seems to start, or 0.
[[nodiscard]] FrameRule mips_rule(const MipsCode& code, std::uint32_t pointer,
                                  std::uint32_t function);

// Whether this is the call with which libgcc raises SIGFPE for a division by zero.
[[nodiscard]] bool calls_arm_division_trap(const CodePointer& code);

}  // namespace braid::binary
