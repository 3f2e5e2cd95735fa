#include <dwarf.h>
#include <elfutils/libdw.h>

#include <cstdlib>
#include <memory>
#include <span>

#include <braid/binary/unwinding/frame_rule.hpp>

namespace braid::binary {
namespace {

using Value = FrameRule::Value;
using Base = Value::Base;

// DWARF's numbers, in the order of Machine. MIPS has no use for them.
struct Numbers {
  int sp;
  int fp;
  int lr;
};
constexpr std::array<Numbers, 4> numbers_by_machine = {
    {{7, 6, -1}, {4, 5, -1}, {13, 11, 14}, {31, 29, 30}}};

Base base_of(Dwarf_Word number, Numbers numbers) {
  const int wanted = static_cast<int>(number);
  if (wanted == numbers.sp) return Base::sp;
  if (wanted == numbers.fp) return Base::fp;
  return wanted == numbers.lr ? Base::lr : Base::unknown;
}

// Translates a DWARF expression. A Value can express all that compilers write, except for the PLT,
// whose callers are found by searching the stack. If `is_place`, the expression gives the value's
// address, unless it ends in DW_OP_stack_value.
Value value_of(std::span<const Dwarf_Op> expression, Numbers numbers, bool is_place) {
  Value value;
  for (const Dwarf_Op& op : expression) {
    if (value.loaded) return {};
    if (op.atom == DW_OP_call_frame_cfa) {
      value = {Base::caller_sp};
    } else if (op.atom >= DW_OP_breg0 && op.atom <= DW_OP_breg31) {
      value = {base_of(op.atom - DW_OP_breg0, numbers), static_cast<std::int64_t>(op.number)};
    } else if (op.atom == DW_OP_bregx) {
      value = {base_of(op.number, numbers), static_cast<std::int64_t>(op.number2)};
    } else if (op.atom == DW_OP_regx) {
      return {base_of(op.number, numbers)};
    } else if (op.atom == DW_OP_plus_uconst) {
      value.offset = static_cast<std::int64_t>(static_cast<Dwarf_Word>(value.offset) + op.number);
    } else if (op.atom == DW_OP_deref && !is_place) {
      value.loaded = true;
    } else if (op.atom == DW_OP_stack_value) {
      return value;
    } else {
      return {};
    }
  }
  value.loaded = value.loaded || is_place;
  return value;
}

// Nothing if the table says that the register is undefined.
std::optional<Value> saved_value(Dwarf_Frame* frame, int number, Numbers numbers) {
  std::array<Dwarf_Op, 3> room{};
  Dwarf_Op* ops = nullptr;
  std::size_t count = 0;
  if (dwarf_frame_register(frame, number, room.data(), &ops, &count) != 0) return Value{};
  if (count > 0) return value_of({ops, count}, numbers, true);
  if (ops != nullptr) return std::nullopt;
  return Value{base_of(static_cast<Dwarf_Word>(number), numbers)};  // It is unchanged.
}

}  // namespace

std::optional<FrameRule> eh_frame_rule(Dwarf_CFI* table, Machine machine, std::uint64_t address) {
  Dwarf_Frame* frame = nullptr;
  if (dwarf_cfi_addrframe(table, address, &frame) != 0) return std::nullopt;
  const std::unique_ptr<Dwarf_Frame, decltype(&std::free)> owner(frame, std::free);
  const Numbers numbers = numbers_by_machine.at(static_cast<std::size_t>(machine));

  FrameRule rule;
  const int return_register = dwarf_frame_info(frame, nullptr, nullptr, &rule.of_signal);
  Dwarf_Op* ops = nullptr;
  std::size_t count = 0;
  if (return_register < 0 || dwarf_frame_cfa(frame, &ops, &count) != 0) return std::nullopt;
  rule.caller_sp = value_of({ops, count}, numbers, false);
  const std::optional<Value> return_address = saved_value(frame, return_register, numbers);
  rule.outermost = !return_address;
  rule.return_address = return_address.value_or(Value{});
  rule.caller_fp = saved_value(frame, numbers.fp, numbers).value_or(rule.caller_fp);
  return rule;
}

}  // namespace braid::binary
