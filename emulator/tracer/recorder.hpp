// The symbolic state of one run, and the writer of its expressions and queries to shared memory.
//
// Every expression carries its value, and is used only if the program still has that value. So a
// write that the tracer missed costs precision, but cannot put a false condition on the path. Each
// such loss is counted as a concretisation.
#pragma once

#include <optional>
#include <string_view>

#include <braid/emulator/tracer/shadow_memory.hpp>
#include <braid/emulator/tracer/term.hpp>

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
    return terms_.full() || queries_ == decltype(shared_.queries)::capacity || vectors_full_;
  }

  // The low `width` bits of an operand.
  [[nodiscard]] Term term(const TraceOperand& operand, unsigned width) {
    if (operand.node == 0) return terms_.constant(operand.value, width);
    const Term known = terms_[operand.node];
    const bool is_plain = known.width() == width && known.value == (operand.value & ones(width));
    return is_plain ? known : narrowed(known, operand.value, width);
  }

  // `length` bits of memory that are known to hold `value`, extended to `width` with zeros.
  [[nodiscard]] Term load(Address address, unsigned length, std::uint64_t value, unsigned width) {
    std::array<Cell, 8> cells;
    memory_.read(address, cells);
    bool concrete = true;
    bool one_piece = true;
    for (unsigned index = 0; index < length / 8; ++index) {
      concrete &= !cells[index].symbolic();
      one_piece &= cells[index] == cells[0] + index;
    }
    if (concrete) return terms_.constant(value & ones(length), width);
    if (one_piece && cells[0].reach() >= length / 8) return piece(cells[0], length, value, width);
    return assemble(cells, length, value, width);
  }
  // The same, but reads the value from the memory, which must be readable.
  [[nodiscard]] Term load(Address address, unsigned length);
  // Records that the low `length` bits of a term were written to `address`.
  void store(Address address, Term term, unsigned length) {
    if (!term.symbolic()) return memory_.clear(address, length / 8);
    memory_.set(address, length / 8, first_cell(term, length));
  }
  [[nodiscard]] Cell first_cell(Term term, unsigned length) const {
    // Bytes of the input or of a vector keep their own cells, so neighbours load as one expression.
    const trace::Node node = terms_.node(term.id());
    const std::uint64_t end = std::uint64_t{node.a} + length / 8;
    if (node.op == Op::input && node.length >= length && end <= input_.size()) {
      return Cell::of_input(node.a);
    }
    if (node.op == Op::vector && node.length >= length && end <= vectors_ * trace::vector_size) {
      return Cell::of_vectors(node.a);
    }
    return Cell::of_node(term.id());
  }

  // Appends an operation on the first `sizes[n]` bytes of each source, and gives its number. Its
  // value is for the caller to fill in. Nothing if the pool is full.
  [[nodiscard]] std::optional<std::uint32_t> append_vector(
      std::optional<std::uint32_t> recipe, std::span<const trace::VectorCells> sources,
      const TraceOperand* addresses, std::span<const unsigned> sizes);

  // Marks memory as holding the input from `offset`. Bytes that differ from it stay concrete.
  void mark_input(Address address, std::uint64_t size, std::uint64_t offset);

  // Appends a query. An address or a jump target is fixed by its first query, and gets no second.
  void query(trace::QueryKind kind, Term term, Site site) {
    if (!term.symbolic() || site.location == 0 || full()) return;
    if ((kind == trace::QueryKind::address || kind == trace::QueryKind::jump) && !fix(term)) return;
    shared_.queries.items[queries_] = {site.location, site.context, term.id(), kind};
    shared_.queries.size.store(++queries_, std::memory_order_release);
  }
  // Fixing `p + 8` fixes `p`, and so every other field of what it points to.
  [[nodiscard]] bool is_fixed(Term term) const {
    const NodeId id = terms_.base_of(term.id());
    return id < fixed_.size() && fixed_[id];
  }

  void count_operation() { ++shared_.counts.operations; }
  void count_backed_off() { ++shared_.counts.backed_off; }
  // Counts a loss of symbolic data. `cause` must last as long as the process.
  void concretised(std::string_view cause);

 private:
  static constexpr std::string_view unseen_write = "overwritten unseen";

  [[nodiscard]] Term narrowed(Term known, std::uint64_t value, unsigned width);
  [[nodiscard]] Term assemble(const std::array<Cell, 8>& cells, unsigned length,
                              std::uint64_t value, unsigned width);

  // Points to the bytes that memory should hold where it has this symbolic cell and those after it.
  [[nodiscard]] const std::uint8_t* expected(Cell cell) const {
    if (cell.is_input()) return &input_[cell.offset()];
    if (cell.is_node()) {
      return reinterpret_cast<const std::uint8_t*>(&terms_.node(cell.node()).value) + cell.byte();
    }
    const std::uint32_t offset = cell.offset();
    return &shared_.vectors.items[offset / trace::vector_size].value[offset % trace::vector_size];
  }

  [[nodiscard]] Term piece(Cell first, unsigned length, std::uint64_t value, unsigned width) {
    const Term real = terms_.constant(value & ones(length), width);
    if (std::memcmp(expected(first), &value, length / 8) != 0) [[unlikely]] {
      concretised(unseen_write);
      return real;
    }
    if (first.is_node()) return extract(terms_[first.node()], 8 * first.byte(), length, width);
    return terms_.append(first.is_input() ? Op::input : Op::vector, width, 0, length,
                         first.offset(), 0, 0, real.value);
  }

  [[nodiscard]] bool fix(Term term);

  trace::Pools& shared_;
  TermPool terms_{shared_.nodes};
  ShadowMemory memory_;
  ByteView input_;
  std::uint32_t queries_ = 0;
  std::uint32_t vectors_ = 0;
  std::uint32_t sources_ = 0;
  bool vectors_full_ = false;
  std::vector<const char*> causes_;  // In the order of their counts.
  std::vector<bool> fixed_;          // Whether each record has been fixed.
};

}  // namespace braid::runtime::tracer
