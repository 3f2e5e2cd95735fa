// What the tracer does when an op may have met symbolic data. It is inline so that
// tracer_handlers.cpp can have a copy for each common op.
#pragma once

#include <braid/emulator/tracer/operations.hpp>
#include <braid/emulator/tracer/tracer.hpp>

namespace braid::runtime::tracer {

using trace::QueryKind;

// QSYM's back-off. A block is followed this often in each calling context, which is enough for a
// checksum over a header. After that it is followed in bursts, at exponentially spaced counts.
inline constexpr std::uint32_t hits_before_backing_off = 1024;
inline constexpr std::uint32_t burst = 8;

// The cells of carried words (see TraceOp), between their load and their store, by temporary.
inline constinit std::array<std::array<Cell, 8>, UINT8_MAX + 1> carried_cells{};

inline Address start_of(TraceOp access, TraceOperand base) {
  return base.value + static_cast<Address>(access.offset);
}

inline Term in_memory_order(Term data, TraceOp access, unsigned length) {
  return access.swapped ? unary(Op::swap_bytes, bits(data, 0, length)) : data;
}

inline bool Tracer::follows(TraceCpu& cpu) {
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

inline NodeId Tracer::compute(TraceCpu& cpu, TraceOp op, TraceOperand a, TraceOperand b,
                              std::uint64_t result) {
  if (!follows(cpu)) return 0;
  const Term whole = tracer::compute(recorder_, cpu, op, a, b, result);
  return observed(op.narrowed ? extract(whole, 0, 32, 64) : whole, result).id();
}

// Loads and stores are followed even in a block that has backed off, as they enlarge no query.
inline NodeId Tracer::load(TraceCpu& cpu, TraceOp op, TraceOperand from, std::uint64_t result,
                           CodeLocation location) {
  const Address address = start_of(op, from);
  const std::uint64_t bytes =
      in_memory_order(recorder_.terms().constant(result, op.width), op, op.length).value;
  Term data = from.node != 0 ? load_indirectly(cpu, op, from, bytes, location) : Term{};

  if (op.carried) {
    std::array<Cell, 8>& cells = carried_cells[op.temporary];
    recorder_.memory().read(address, cells);
    if (data.symbolic()) {
      for (unsigned byte = 0; byte < 8; ++byte) cells[byte] = Cell::of_node(data.id()) + byte;
    }
    return any_symbolic(cells);
  }
  if (!data.symbolic()) data = recorder_.load(address, op.length, bytes, op.width);
  const bool is_plain = !op.swapped && !op.sign_extends && data.width() == op.width;
  if (is_plain || !data.symbolic()) return data.id();
  const Term value = in_memory_order(data, op, op.length);
  return op.sign_extends ? sign_extract(value, 0, op.length, op.width).id()
                         : extract(value, 0, op.length, op.width).id();
}

inline void Tracer::store(TraceCpu& cpu, TraceOp op, TraceOperand to, TraceOperand data,
                          CodeLocation location) {
  if (to.node != 0) store_indirectly(cpu, op, to, location);
  const Address address = start_of(op, to);
  if (data.node == 0) {
    recorder_.memory().clear(address, op.length / 8U);
  } else if (op.carried) {
    const std::array cells = carried_cells[op.temporary];
    recorder_.memory().write(address, cells.size(), [&](unsigned byte) { return cells[byte]; });
  } else {
    recorder_.store(address, in_memory_order(recorder_.term(data, op.width), op, op.length),
                    op.length);
  }
}

inline void Tracer::copy(TraceCpu& cpu, TraceOp op, TraceOperand guest, Address state,
                         CodeLocation location) {
  const bool loads = op.kind == trace_copy_in;
  const Address to = loads ? state : start_of(op, guest);
  std::array<Cell, 16> cells;
  recorder_.memory().read(loads ? start_of(op, guest) : state, cells);
  if (any_symbolic(cells)) {
    recorder_.memory().write(to, cells.size(), [&](unsigned byte) { return cells[byte]; });
  } else {
    recorder_.memory().clear(to, cells.size());
  }
  if (guest.node == 0) return;
  if (!loads) return store_indirectly(cpu, op, guest, location);
  for (Address word = to; word < to + cells.size(); word += 8, op.offset += 8) {
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, host_bytes(start_of(op, guest)), sizeof bytes);
    const Term entry = load_indirectly(cpu, op, guest, bytes, location);
    if (entry.symbolic()) recorder_.store(word, entry, 64);
  }
}

inline void Tracer::branch(TraceCpu& cpu, TraceOp op, TraceOperand a, TraceOperand b,
                           CodeLocation location) {
  const Site here = site(cpu, location);
  if (here.location != 0 && follows(cpu)) {
    recorder_.query(QueryKind::branch, relation(recorder_, op, a, b), here);
  }
}

inline void Tracer::fix(TraceCpu& cpu, TraceOp op, TraceOperand target, CodeLocation location) {
  if (!follows(cpu)) return;
  recorder_.query(op.feeds_jump ? QueryKind::jump : QueryKind::address,
                  recorder_.term(target, op.operand_width), site(cpu, location));
}

}  // namespace braid::runtime::tracer
