// What an instruction adds to the log of comparisons. It is what TCG logs (cpus/x86/x86.c and
// x86_floats.c): an instruction that tests a condition logs the operation that set the flags.
#pragma once

#include <Zydis/Zydis.h>

#include <cstdint>
#include <span>

#include <braid/emulator/native/machine.hpp>

namespace braid::runtime::native {

struct Operand {
  enum class Kind : std::uint8_t { constant, general, high_byte, vector, memory };

  Kind kind = Kind::constant;
  std::uint8_t number = 0;  // Of a register.
  std::uint64_t value = 0;
};

struct Comparing {
  // The operands of a `result` are those after the instruction.
  Operation operation = Operation::other;
  std::uint8_t width = 0;
  Operand left{};
  Operand right{};
  bool sets_flags = false;
  bool tests_condition = false;
  bool needs_tcg = false;  // It is too rare to be worth describing.
};

[[nodiscard]] Comparing comparing_of(const ZydisDecodedInstruction& instruction,
                                     std::span<const ZydisDecodedOperand> operands);

}  // namespace braid::runtime::native
