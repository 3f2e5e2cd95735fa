// Removes from instructions whatever changes when a program is rebuilt: addresses, registers, stack
// slots and line numbers. An address of a string or an import is replaced by a hash of its text.
#pragma once

#include <array>
#include <bitset>
#include <map>

#include <braid/binary/module_file.hpp>

namespace braid::binary {

// When a conditional instruction takes effect. Each is next to its opposite.
enum class Condition : std::uint8_t { equal, unequal, above, below };

[[nodiscard]] constexpr Condition opposite(Condition condition) {
  return static_cast<Condition>(static_cast<unsigned>(condition) ^ 1U);
}

// What is left of one instruction. Each hash is 0 if there is nothing to hash.
struct Step {
  std::uint32_t offset = 0;  // This and the target are in the file.
  std::uint32_t target = 0;  // Of a direct jump or call.
  std::uint32_t entry = 0;  // Where a jump to it goes: the offset or, for a delay slot, its jump's.
  std::uint32_t shape = 0;  // 0 if it only moves data between registers and the stack.
  std::uint32_t constants = 0;
  std::uint32_t text = 0;  // The string that it refers to, or the import that it calls.
  Flow flow = Flow::next;
  Condition condition = Condition::equal;
  bool conditional : 1 = false;
  bool compares : 1 = false;
  bool divides : 1 = false;
  bool accesses : 1 = false;      // It goes through a pointer or an index, so it can fault.
  bool is_format : 1 = false;     // The string is one for printf.
  bool names_source : 1 = false;  // The string names a source file, or the import is an assertion.
  bool is_final : 1 = false;      // It calls a function that never returns.
  bool is_padding : 1 = false;
};

// One object normalises one function, and must be given its instructions in order.
class Normaliser {
 public:
  // Construction is costly, so copy an unused object for each function.
  explicit Normaliser(const ModuleFile& file);

  [[nodiscard]] Step normalise(const Instruction& instruction);
  // To be called once a jump, a call or a return has taken effect, which is after its delay slot.
  void after_transfer(const Instruction& instruction);

 private:
  struct Operands;
  using MipsValues = std::array<std::optional<std::uint32_t>, 32>;  // Of the registers, if known.

  [[nodiscard]] static Operands read_operands(const Instruction& instruction);
  [[nodiscard]] bool is_stack_register(std::string_view name) const;
  [[nodiscard]] bool is_fixed_address(std::uint64_t number) const;
  [[nodiscard]] bool starts_address(const Instruction& instruction, Operands& operands);
  [[nodiscard]] std::optional<std::uint64_t> address_in(const Instruction& instruction,
                                                        const Operands& operands) const;
  void track_registers(const Instruction& instruction, const Operands& operands);
  void add_operation(const Instruction& instruction, Operands& operands, Step& step) const;
  void add_mips_operation(const Instruction& instruction, Step& step);
  void add_mips_test(std::string_view name, const MipsInstruction& branch, Step& step) const;
  void add_mips_number(const MipsInstruction& operation, std::uint32_t number, Step& step);
  void add_string(std::uint64_t address, Step& step) const;
  void add_import(const Instruction& instruction, Step& step) const;

  const ElfFile& elf_;
  const Imports& imports_;
  const MipsCode& mips_;
  bool ends_strings_;
  std::string frame_pointer_;
  // FrameRegisters that hold the first half of an address: a page, a distance, or the GOT.
  std::map<std::string, std::uint64_t, std::less<>> bases_;
  MipsValues mips_values_{0};
  std::map<std::uint64_t, MipsValues> mips_values_by_target_;  // As the branches so far left them.
  std::bitset<32> holds_order_;  // The registers of MIPS that hold the result of `slt`.
  std::uint64_t got_ = 0;
  bool saved_only_ = true;  // So far it has only saved registers, and made room on the stack.
  bool after_call_ = false;
};

}  // namespace braid::binary
