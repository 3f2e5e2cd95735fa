// The functions that the bridge and translated code call: see bridge/tracing/tracer.h.
//
// Most of a trace is spent in the handlers. So each common op has a copy of its own, from which the
// compiler has removed all that depends on the op's kind and widths.
#include <braid/emulator/tracer/tracer_ops.hpp>

namespace braid::runtime::tracer {
namespace {

// This is global because a process has one tracer, and a handler has no spare argument register.
Tracer* the_tracer = nullptr;

std::uint64_t handle(TraceCpu* cpu, TraceOp op, std::uint64_t first, std::uint64_t second,
                     std::uint64_t nodes, std::uint64_t last) {
  const TraceOperand a{first, static_cast<NodeId>(nodes)};
  const TraceOperand b{second, static_cast<NodeId>(nodes >> 32)};
  // clang-format off
  switch (op.kind) {
    case trace_load:     return the_tracer->load(*cpu, op, a, second, last);
    case trace_store:    the_tracer->store(*cpu, op, a, b, last); return 0;
    case trace_copy_in:
    case trace_copy_out: the_tracer->copy(*cpu, op, a, second, last); return 0;
    case trace_branch:   the_tracer->branch(*cpu, op, a, b, last); return 0;
    case trace_fix:      the_tracer->fix(*cpu, op, a, last); return 0;
    default:             return the_tracer->compute(*cpu, op, a, b, last);
  }
  // clang-format on
}

// The fields of an op that a specialised handler treats as constants. A length marks an access.
struct Shape {
  TraceKind kind;
  std::uint8_t length = 0;
  bool carried = false;

  [[nodiscard]] constexpr TraceOp imposed_on(TraceOp op) const {
    op.kind = static_cast<std::uint8_t>(kind);
    op.operand_width = op.width = 64;
    if (length == 0) return op;
    op.length = length;
    op.carried = carried;
    op.swapped = false;
    return op;
  }
};

constexpr Shape common_shapes[] = {{trace_add},
                                   {trace_sub},
                                   {trace_and},
                                   {trace_or},
                                   {trace_xor},
                                   {trace_shl},
                                   {trace_shr},
                                   {trace_sar},
                                   {trace_extract},
                                   {trace_sextract},
                                   {trace_branch},
                                   {trace_copy_in},
                                   {trace_copy_out},
                                   {trace_load, 8},
                                   {trace_load, 16},
                                   {trace_load, 32},
                                   {trace_load, 64},
                                   {trace_load, 64, true},
                                   {trace_store, 8},
                                   {trace_store, 16},
                                   {trace_store, 32},
                                   {trace_store, 64},
                                   {trace_store, 64, true}};

template <std::size_t Index>
[[gnu::flatten]] std::uint64_t handle_common(TraceCpu* cpu, TraceOp op, std::uint64_t first,
                                             std::uint64_t second, std::uint64_t nodes,
                                             std::uint64_t last) {
  constexpr Shape shape = common_shapes[Index];
  return handle(cpu, shape.imposed_on(op), first, second, nodes, last);
}

template <std::size_t Index = 0>
TraceHandler* handler_for(TraceOp op) {
  if constexpr (Index == std::size(common_shapes)) {
    return handle;
  } else {
    const bool fits = std::bit_cast<std::uint64_t>(common_shapes[Index].imposed_on(op)) ==
                      std::bit_cast<std::uint64_t>(op);
    return fits ? handle_common<Index> : handler_for<Index + 1>(op);
  }
}

}  // namespace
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

TraceHandler* tracer_handler(void* tracer, TraceOp op) {
  braid::runtime::tracer::the_tracer = static_cast<Tracer*>(tracer);
  return braid::runtime::tracer::handler_for(op);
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
