#include <braid/solvers/fuzzy/program.hpp>

#include <braid/solvers/expr/traverse.hpp>

namespace braid::solvers::detail {

void Program::start(Evaluator& base, std::span<const std::uint32_t> bytes) {
  base_ = &base;
  changing_ = 0;
  columns_.clear();
  used_ = 0;
  for (const std::uint32_t byte : bytes) {
    changing_ |= filter_of(byte);
    const Slot slot = allocate(true, 8);
    columns_.insert(byte, slot.block / blocks_per_batch);
    for (Block& block : std::span{memory_}.subspan(slot.block, blocks_per_batch)) {
      block.lanes.fill(base.byte(byte));
    }
  }
  rewind();
}

void Program::rewind() {
  slots_.clear();
  visited_.clear();
  code_.clear();
  used_ = static_cast<std::uint32_t>(columns_.keys().size()) * blocks_per_batch;
}

Slot Program::allocate(bool varies, unsigned width) {
  const Slot slot{used_, varies, width > 64};
  used_ += slot.blocks_per_half() * (slot.wide ? 2 : 1);
  if (used_ > memory_.size()) memory_.resize(used_ + used_ / 2);
  return slot;
}

// Constants get their slots here, when they are first used.
Slot Program::slot_of(Expr e) {
  if (const Slot* known = slots_.find(e.id())) return *known;
  const Slot slot = allocate(false, e.width());
  const Value value = base_->value(e);
  memory_[slot.block].lanes.fill(static_cast<std::uint64_t>(value));
  if (slot.wide) memory_[slot.block + 1].lanes.fill(static_cast<std::uint64_t>(value >> 64));
  slots_.insert(e.id(), slot);
  return slot;
}

void Program::emit(Expr e) {
  ++terms_walked_;
  visited_.insert(e.id());
  if (e.is(Op::input)) {
    const std::uint32_t* column = column_of(e.byte());
    if (column != nullptr) slots_.insert(e.id(), {*column * blocks_per_batch, true});
    return;
  }
  bool any_varies = false;
  for (unsigned i = 0; i < e.arity(); ++i) any_varies = any_varies || varies(e[i]);
  if (!any_varies || size() >= max_instructions) return;

  if (e.is(Op::zero_extend) && e.width() <= 64) {  // Lanes are zero-extended as they are.
    slots_.insert(e.id(), slot_of(e[0]));
    return;
  }
  Instruction instruction{e.operation(), allocate(true, e.width()), {}};
  for (unsigned i = 0; i < instruction.operands.size(); ++i) {
    instruction.operands[i] = i < e.arity() ? slot_of(e[i]) : instruction.operands[0];
  }
  code_.push_back(instruction);
  slots_.insert(e.id(), instruction.result);
}

std::optional<Slot> Program::compile(Expr e) {
  bottom_up(
      e, [&](Expr x) { return (x.filter() & changing_) == 0 || visited_.contains(x.id()); },
      [&](Expr x) { emit(x); });
  if (size() >= max_instructions) return {};
  return slot_of(e);
}

Value Program::value(Expr e, unsigned lane) const {
  const Slot* slot = slots_.find(e.id());
  return slot != nullptr ? load(memory_.data(), *slot, lane) : base_->value(e);
}

}  // namespace braid::solvers::detail
