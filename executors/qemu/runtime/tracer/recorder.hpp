// The symbolic state of one run, and what it writes to the pools: all that a model needs.
//
// Every expression carries its value, and is believed only where the program still has that value.
// So a write that the tracer never saw costs precision, but cannot put a false condition on the
// path. Such losses are counted, like every other.
#pragma once

#include <string_view>

#include <braid/executors/qemu/runtime/tracer/shadow_memory.hpp>
#include <braid/executors/qemu/runtime/tracer/term.hpp>

namespace braid::runtime::tracer {

// Where a query comes from. One with no location is dropped.
struct Site {
  CodeLocation location = 0;
  std::uint32_t context = 0;
};

class Recorder {
 public:
  explicit Recorder(trace::Pools& shared) : shared_(shared) {}

  void start_run(ByteView input);

  [[nodiscard]] TermPool& terms() { return terms_; }
  [[nodiscard]] ShadowMemory& memory() { return memory_; }
  [[nodiscard]] ByteView input() const { return input_; }
  [[nodiscard]] bool full() const {
    return terms_.full() || queries_ == decltype(shared_.queries)::capacity;
  }

  // The low `width` bits of an operand.
  [[nodiscard]] Term term(const TraceOperand& operand, unsigned width) {
    if (operand.node == 0) return terms_.constant(operand.value, width);
    const Term known = terms_[operand.node];
    const bool is_plain = known.width() == width && known.value == (operand.value & ones(width));
    return is_plain ? known : narrowed(known, operand.value, width);
  }

  // `length` bits of memory that are known to hold `value`, extended to `width` with zeros.
  [[nodiscard]] Term load(Address address, unsigned length, std::uint64_t value, unsigned width);
  // The same, for memory that can be read.
  [[nodiscard]] Term load(Address address, unsigned length);
  // The low `length` bits of a term have been written there.
  void store(Address address, Term term, unsigned length);

  // Memory that has just been given part of the input. Only bytes that agree with it are believed.
  void mark_input(Address address, std::uint64_t size, std::uint64_t offset);

  // A value that has been asked about and fixed is not asked about again.
  void query(trace::QueryKind kind, Term term, Site site);
  // Fixing `p + 8` fixes `p`, and so every other field of what it points to.
  [[nodiscard]] bool is_fixed(Term term) const {
    const NodeId id = terms_.base_of(term.id());
    return id < fixed_.size() && fixed_[id];
  }

  void count_operation() { ++shared_.counts.operations; }
  void count_backed_off() { ++shared_.counts.backed_off; }
  // `cause` lasts as long as the process.
  void concretised(std::string_view cause);

 private:
  [[nodiscard]] Term narrowed(Term known, std::uint64_t value, unsigned width);
  [[nodiscard]] Term piece(Cell first, unsigned length, std::uint64_t value, unsigned width);
  [[nodiscard]] bool fix(Term term);

  trace::Pools& shared_;
  TermPool terms_{shared_};
  ShadowMemory memory_;
  ByteView input_;
  std::uint32_t queries_ = 0;
  std::vector<const char*> causes_;  // In the order of their counts.
  std::vector<bool> fixed_;          // By record.
};

}  // namespace braid::runtime::tracer
