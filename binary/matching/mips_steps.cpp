// The normaliser's part for MIPS, where every address and most constants pass through a register.
#include <braid/binary/matching/hashing.hpp>
#include <braid/binary/matching/normaliser.hpp>

namespace braid::binary {
namespace {

using Kind = MipsInstruction::Kind;

Condition condition_of_branch(std::string_view name, bool tests_order) {
  if (starts_with_any(name, {"beq", "bteq"}))
    return tests_order ? Condition::above : Condition::equal;
  if (starts_with_any(name, {"bne", "btne"}))
    return tests_order ? Condition::below : Condition::unequal;
  return starts_with_any(name, {"bg", "bc1f"}) ? Condition::above : Condition::below;
}

bool is_frame_register(unsigned name) {
  return name == MipsInstruction::sp || name == MipsInstruction::gp;
}

std::uint32_t hash_of_constant(std::uint32_t number) {
  return number != 0 ? short_hash(hash_of_numbers(0, number)) : 0;
}

}  // namespace

// What follows a branch may rely on registers that its delay slot has set.
void Normaliser::after_transfer(const Instruction& instruction) {
  constexpr unsigned s0 = 16;
  if (elf_.instruction_set() != InstructionSet::mips) return;
  if (instruction.flow == Flow::jump && instruction.target) {
    mips_values_by_target_.try_emplace(*instruction.target, mips_values_);
  }
  if (instruction.conditional) return;
  const auto found = mips_values_by_target_.find(instruction.address + instruction.size);
  if (found != mips_values_by_target_.end()) {
    mips_values_ = found->second;
  } else {
    std::fill(&mips_values_[1], &mips_values_[s0], std::nullopt);
  }
}

// A number that is complete: an address, which counts only for its string, or a constant.
void Normaliser::add_mips_number(const MipsInstruction& operation, std::uint32_t number,
                                 Step& step) {
  mips_values_.at(operation.result) = number;
  const bool is_upper_half = operation.base == MipsInstruction::zero && number % 0x10000 == 0;
  if (is_upper_half) return;
  const bool is_relative =
      elf_.is_position_independent() && operation.base != MipsInstruction::zero;
  if (is_fixed_address(number) || (is_relative && elf_.offset_at(number))) {
    add_string(number, step);
  } else {
    step.constants = hash_of_constant(number);
  }
  if (step.constants != 0 || step.text != 0) step.shape = short_hash(hash_of_text("li"));
}

void Normaliser::add_mips_test(std::string_view name, const MipsInstruction& branch,
                               Step& step) const {
  step.condition = condition_of_branch(name, holds_order_[branch.base]);
  // A test of one register alone follows a comparison, or a call.
  step.compares = branch.operand != MipsInstruction::zero;
  if (!step.compares) return;
  const std::uint32_t first = mips_values_.at(branch.base).value_or(0);
  step.constants = hash_of_constant(mips_values_.at(branch.operand).value_or(first));
}

void Normaliser::add_mips_operation(const Instruction& instruction, Step& step) {
  const std::string_view name = instruction.mnemonic;
  const MipsInstruction operation = mips_.at(static_cast<std::uint32_t>(instruction.address) |
                                             (is_compressed(instruction.set) ? 1 : 0));
  mips_values_[MipsInstruction::zero] = 0;  // Whatever has been written to it.
  const auto immediate = static_cast<std::uint32_t>(operation.immediate);
  const std::optional<std::uint32_t> base = mips_values_.at(operation.base);
  const std::optional<std::uint32_t> operand = mips_values_.at(operation.operand);
  if (step.conditional) add_mips_test(name, operation, step);
  if (step.flow != Flow::next) return;
  if (operation.result != MipsInstruction::zero) {
    mips_values_.at(operation.result).reset();
    holds_order_[operation.result] = name.starts_with("slt");
  }
  if (operation.is_move() && operation.result == MipsInstruction::fp &&
      operation.base == MipsInstruction::sp) {
    frame_pointer_ = "fp";
  }
  const bool on_frame = is_frame_register(operation.base) ||
                        (operation.base == MipsInstruction::fp && !frame_pointer_.empty());
  const auto [loaded, slot] = mips_.loaded_by(operation);
  const bool adds = operation.kind == Kind::add || operation.kind == Kind::set_bits;
  if (operation.literal != 0) {
    return add_mips_number(operation, loaded.value_or(0), step);
  }
  if (loaded || slot) {
    // The GOT has the upper half of a local address, and all of a global one.
    mips_values_.at(operation.result) = loaded.value_or(0);
    return;
  }
  if (step.is_padding || on_frame || is_frame_register(operation.result) ||
      operation.kind == Kind::save || operation.kind == Kind::restore) {
    return;
  }
  if (adds && base && operand) {
    return add_mips_number(operation, *base + *operand + immediate, step);
  }
  if (operation.is_move()) return;

  const bool uses_memory = operation.kind == Kind::load || operation.kind == Kind::store ||
                           operation.kind == Kind::access;
  step.compares = starts_with_any(name, {"slt", "cmp", "xor", "and", "sub"});
  step.divides = starts_with_any(name, {"div", "teq"});
  step.accesses = uses_memory && !base;  // Otherwise it is a global variable.
  if (uses_memory && !step.accesses) return;
  if (!uses_memory) step.constants = hash_of_constant(immediate + operand.value_or(0));
  step.shape = short_hash(hash_of_numbers(hash_of_text(name), uses_memory ? immediate : 0));
}

}  // namespace braid::binary
