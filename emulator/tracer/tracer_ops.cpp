// The tracer's handling of symbolic addresses and helpers, which is too rare to be worth inlining.
#include <braid/emulator/tracer/tracer_ops.hpp>

namespace braid::runtime::tracer {

Term Tracer::load_indirectly(TraceCpu& cpu, TraceOp op, TraceOperand from, std::uint64_t bytes,
                             CodeLocation location) {
  const Term base = recorder_.term(from, op.operand_width);
  if (!base.symbolic() || recorder_.is_fixed(base) || !follows(cpu)) return {};
  const Term address = base + op.offset;
  const Site here = site(cpu, location);
  std::optional<Term> entry;
  if (techniques_.tables && !op.feeds_jump) entry = tables_.load(address, op.length, bytes);
  recorder_.query(entry           ? QueryKind::index
                  : op.feeds_jump ? QueryKind::jump
                                  : QueryKind::address,
                  address, here);
  return entry.value_or(Term{});
}

void Tracer::store_indirectly(TraceCpu& cpu, TraceOp op, TraceOperand to, CodeLocation location) {
  const Term base = recorder_.term(to, op.operand_width);
  if (recorder_.is_fixed(base) || !follows(cpu)) return;
  recorder_.query(QueryKind::address, base + op.offset, site(cpu, location));
}

void Tracer::before_helper(TraceCpu& cpu, const Helper& helper, CodeLocation location) {
  if (helper.model.lanes) {
    const VectorOperands& operands = vectors_.operands_of(cpu, helper);
    if (operands.any_symbolic()) {
      if (helper.model.is_move) return vectors_.write(operands, operands.cells[0]);
      if (follows(cpu)) return vectors_.apply(cpu, helper, operands);
    }
    return recorder_.memory().clear(operands.destination, operands.written);
  }
  HelperEffects& effects = thread.effects;
  HelperCall call(recorder_, cpu, helper, effects, site(cpu, location));
  const bool has_symbolic_operand = call.has_symbolic_operand();
  if (!has_symbolic_operand && !helper.model.uses_state) return;
  effects.clear();
  if (has_symbolic_operand && !follows(cpu) && !helper.model.uses_state) {
    call.overwrite_first_vector();
  } else {
    helper.model.apply(call);
  }
  cpu.helper_pending = trace_pending_effects;
}

void Tracer::after_helper(TraceCpu& cpu) {
  if (std::exchange(cpu.helper_pending, 0) == trace_pending_vector) return vectors_.finish(cpu);
  thread.effects.commit(recorder_, cpu);
}

}  // namespace braid::runtime::tracer
