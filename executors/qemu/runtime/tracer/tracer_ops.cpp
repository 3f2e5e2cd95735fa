// What translated code calls when an op may have met symbolic data.
#include <braid/executors/qemu/runtime/tracer/operations.hpp>
#include <braid/executors/qemu/runtime/tracer/tracer.hpp>

namespace braid::runtime::tracer {
namespace {

using trace::QueryKind;

// QSYM's back-off. A block is followed this often in each calling context, which is enough for a
// checksum over a header. After that it is followed in bursts, at exponentially spaced counts.
constexpr std::uint32_t hits_before_backing_off = 1024;
constexpr std::uint32_t burst = 8;

constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;

Term in_memory_order(Term data, TraceOp access, unsigned length) {
  return access.swapped ? unary(Op::swap_bytes, bits(data, 0, length)) : data;
}

}  // namespace

bool Tracer::follows(TraceCpu& cpu) {
  if (cpu.new_block != 0) {
    const std::uint64_t hash = (std::exchange(cpu.new_block, 0) ^ cpu.context) * golden_ratio >> 32;
    const std::uint32_t hits = block_hits_[hash & (block_hits_.size() - 1)]++;
    cpu.backed_off = techniques_.back_off && hits >= hits_before_backing_off &&
                     !std::has_single_bit(hits / burst);
  }
  recorder_.count_operation();
  if (cpu.backed_off) recorder_.count_backed_off();
  return !cpu.backed_off;
}

NodeId Tracer::compute(TraceCpu& cpu, TraceOp op, std::uint64_t result) {
  const Turn turn(*this);
  return follows(cpu) ? observed(tracer::compute(recorder_, cpu, op, result), result).id() : 0;
}

// Data is moved even in a block that has backed off: that adds nothing to any query.
NodeId Tracer::load(TraceCpu& cpu, TraceOp op, std::uint64_t result, CodeLocation location) {
  const Turn turn(*this);
  Term address = recorder_.term(cpu.operands[0], op.operand_width);
  if (op.low != 0) address = address + op.low;
  const std::uint64_t bytes =
      in_memory_order(recorder_.terms().constant(result, op.width), op, op.length).value;

  std::optional<Term> data;
  if (address.symbolic() && !recorder_.is_fixed(address) && follows(cpu)) {
    const Site here = site(cpu, location);
    if (techniques_.tables && !op.feeds_jump) data = tables_.load(address, op.length, bytes);
    recorder_.query(data            ? QueryKind::index
                    : op.feeds_jump ? QueryKind::jump
                                    : QueryKind::address,
                    address, here);
  }
  if (!data) data = recorder_.load(address.value, op.length, bytes, op.width);
  if (!data->symbolic()) return 0;
  const Term value = in_memory_order(*data, op, op.length);
  return (op.sign_extends ? sign_extract : extract)(value, 0, op.length, op.width).id();
}

void Tracer::store(TraceCpu& cpu, TraceOp op, CodeLocation location) {
  const Turn turn(*this);
  const Term address = recorder_.term(cpu.operands[0], op.operand_width);
  if (address.symbolic() && follows(cpu)) {
    recorder_.query(QueryKind::address, address, site(cpu, location));
  }
  const unsigned length = std::min<unsigned>(op.length, op.width);
  const unsigned words = op.length > length ? 2 : 1;
  for (unsigned word = 0; word < words; ++word) {
    const Term data = recorder_.term(cpu.operands[1 + word], op.width);
    recorder_.store(address.value + 8 * word, in_memory_order(data, op, length), length);
  }
}

void Tracer::branch(TraceCpu& cpu, TraceOp op, CodeLocation location) {
  const Turn turn(*this);
  const Site here = site(cpu, location);
  if (here.location != 0 && follows(cpu)) {
    recorder_.query(QueryKind::branch, relation(recorder_, cpu, op), here);
  }
}

void Tracer::fix(TraceCpu& cpu, TraceOp op, CodeLocation location) {
  const Turn turn(*this);
  if (!follows(cpu)) return;
  recorder_.query(op.feeds_jump ? QueryKind::jump : QueryKind::address,
                  recorder_.term(cpu.operands[0], op.operand_width), site(cpu, location));
}

void Tracer::before_helper(TraceCpu& cpu, const Helper& helper, CodeLocation location) {
  const Turn turn(*this);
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
  cpu.helper_pending = 1;
}

void Tracer::after_helper(TraceCpu& cpu) {
  const Turn turn(*this);
  cpu.helper_pending = 0;
  thread.effects.commit(recorder_, cpu);
}

}  // namespace braid::runtime::tracer

using braid::runtime::tracer::Function;
using braid::runtime::tracer::Helper;
using braid::runtime::tracer::Tracer;

extern "C" {

const uint8_t* tracer_hints(void* tracer) { return static_cast<Tracer*>(tracer)->hints(); }

uint64_t tracer_site(void* tracer, uint64_t pc) {
  return static_cast<Tracer*>(tracer)->location(pc);
}

const void* tracer_function_at(void* tracer, uint64_t pc) {
  return static_cast<Tracer*>(tracer)->code().function_at(pc);
}

const void* tracer_helper(void* tracer, const char* name, unsigned operands, unsigned pointers) {
  return static_cast<Tracer*>(tracer)->helper(name, operands, pointers);
}

uint32_t tracer_compute(void* tracer, TraceCpu* cpu, TraceOp op, uint64_t result) {
  return static_cast<Tracer*>(tracer)->compute(*cpu, op, result);
}

uint32_t tracer_load(void* tracer, TraceCpu* cpu, TraceOp op, uint64_t result, uint64_t site) {
  return static_cast<Tracer*>(tracer)->load(*cpu, op, result, site);
}

void tracer_store(void* tracer, TraceCpu* cpu, TraceOp op, uint64_t site) {
  static_cast<Tracer*>(tracer)->store(*cpu, op, site);
}

void tracer_branch(void* tracer, TraceCpu* cpu, TraceOp op, uint64_t site) {
  static_cast<Tracer*>(tracer)->branch(*cpu, op, site);
}

void tracer_fix(void* tracer, TraceCpu* cpu, TraceOp op, uint64_t site) {
  static_cast<Tracer*>(tracer)->fix(*cpu, op, site);
}

void tracer_before_helper(void* tracer, TraceCpu* cpu, const void* helper, uint64_t site) {
  static_cast<Tracer*>(tracer)->before_helper(*cpu, *static_cast<const Helper*>(helper), site);
}

void tracer_after_helper(void* tracer, TraceCpu* cpu) {
  static_cast<Tracer*>(tracer)->after_helper(*cpu);
}

bool tracer_enter(void* tracer, TraceCpu* cpu, const void* function) {
  return static_cast<Tracer*>(tracer)->enter(*cpu, *static_cast<const Function*>(function));
}

void tracer_returned(void* tracer, TraceCpu* cpu) { static_cast<Tracer*>(tracer)->returned(*cpu); }

}  // extern "C"
