// The code that the translator adds in order to log comparisons and calls.
#include <bit>
#include <cstddef>

#include <braid/emulator/native/liveness.hpp>
#include <braid/emulator/native/translator.hpp>

namespace braid::runtime::native {

// The guest's flags have to wait for the instruction that tests them, but floats do not.
bool Translator::translate_watched(const Instruction& instruction) {
  const Comparing& comparing = instruction.comparing;
  const bool is_of_floats = comparing.operation >= Operation::floats;
  const bool is_tested =
      comparing.sets_flags && flags_may_be_tested(space_, module_, instruction.next());
  if (comparing.needs_tcg && is_tested) {
    leave(hot_, Exit::declined, instruction.pc);
    return false;
  }
  if (comparing.tests_condition) append_record(instruction, machine_.flags_source);
  if (is_of_floats) {
    note_operands(instruction, machine_.floats);
    append_record(instruction, machine_.floats);
    if (is_tested) note_operands({}, machine_.flags_source);
  }
  const bool is_noted = is_tested && !is_of_floats;
  const bool is_result = comparing.operation == Operation::result;
  if (is_noted && !is_result) note_operands(instruction, machine_.flags_source);
  const bool goes_on = translate(instruction);
  if (is_noted && is_result) note_operands(instruction, machine_.flags_source);
  return goes_on;
}

void Translator::note_operands(const Instruction& instruction, Operands& operands) {
  const Comparing& comparing = instruction.comparing;
  spend_scratch();
  hot_.set(scratch, std::bit_cast<std::uint64_t>(Form{comparing.operation, comparing.width}));
  hot_.store(&operands.form, scratch);
  if (comparing.operation == Operation::other) return;
  note_operand(instruction, comparing.left, operands.left);
  if (comparing.operation != Operation::result)
    note_operand(instruction, comparing.right, operands.right);
}

// The bytes beyond the operation's width may be anything.
void Translator::note_operand(const Instruction& instruction, const Operand& operand,
                              std::uint64_t& place) {
  switch (operand.kind) {
    case Operand::Kind::vector:
      return hot_.store_vector(&place, operand.number);
    case Operand::Kind::general:
      if (Register{operand.number} != scratch) return hot_.store(&place, Register{operand.number});
      hot_.load(scratch, home_of_scratch());
      break;
    case Operand::Kind::high_byte:
      hot_.set_scratch_to_high_byte(Register{operand.number});
      break;
    case Operand::Kind::constant:
      hot_.set(scratch, operand.value);
      break;
    case Operand::Kind::memory:
      copy(instruction.as_load(instruction.comparing.width));
      break;
  }
  spend_scratch();
  hot_.store(&place, scratch);
}

// If the records are full, this faults. TCG then runs the instruction, and logs nothing for it.
void Translator::append_record(const Instruction& instruction, const Operands& operands) {
  constexpr std::size_t form = offsetof(Record, operands.form);
  const Condition condition = instruction.opcode % 16;
  spend_scratch();
  hot_.store(&machine_.borrowed, Register::rcx);
  hot_.load(scratch, static_cast<const void*>(&machine_.next_record));
  hot_.set(Register::rcx, runtime_covered_location(instruction.pc));
  buffer_.note_origin({instruction.pc, Register::rcx});
  hot_.store_rcx_in_field(offsetof(Record, site));
  for (std::size_t offset = 0; offset < sizeof operands; offset += sizeof(std::uint64_t)) {
    hot_.load(Register::rcx, reinterpret_cast<const std::uint8_t*>(&operands) + offset);
    hot_.store_rcx_in_field(offsetof(Record, operands) + offset);
  }
  hot_.store_byte_in_field(form + offsetof(Form, condition), condition);
  hot_.store_condition_in_field(form + offsetof(Form, holds), condition);
  hot_.advance_scratch(sizeof(Record));
  hot_.store(static_cast<void*>(&machine_.next_record), scratch);
  hot_.load(Register::rcx, &machine_.borrowed);
}

// The runtime has to read the arguments' memory at once. Most calls have no two pointers to show.
void Translator::watch_call() {
  hot_.save_flags();
  hot_.test(Register::rsi, &machine_.pointer_bits);
  hot_.skip(Assembler::short_jump_if(if_zero), [&] {
    hot_.test(Register::rdi, &machine_.pointer_bits);
    hot_.jump_if(if_zero ^ 1, buffer_.cold.here());
  });
  hot_.restore_flags();
  buffer_.cold.restore_flags();
  leave(buffer_.cold, Exit::called, reinterpret_cast<std::uint64_t>(hot_.here()));
}

}  // namespace braid::runtime::native
