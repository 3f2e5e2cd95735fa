#include <braid/emulator/tracer/tables.hpp>

namespace braid::runtime::tracer {
namespace {

// How deep `range_of` looks. An index is usually a few operations from the mask that bounds it.
constexpr unsigned max_depth = 8;

// Entries of up to 64 bytes.
constexpr unsigned max_stride_log2 = 6;

// The values `low + n * 2^step` up to `low + span`, modulo 2 to the term's width.
struct Range {
  std::uint64_t low = 0;
  std::uint64_t span = 0;
  unsigned step = 0;

  static Range all(unsigned width) { return {0, ones(width), 0}; }
  [[nodiscard]] bool wraps(unsigned width) const { return span > ones(width) - low; }
};

Range scaled(Range range, std::uint64_t factor, unsigned width) {
  if (factor == 0 || range.span > ones(width) / factor) return Range::all(width);
  const unsigned step = range.step + static_cast<unsigned>(std::countr_zero(factor));
  return {range.low * factor & ones(width), range.span * factor, std::min(step, 63U)};
}

Range sum(Range a, Range b, unsigned width) {
  if (a.span > ones(width) - b.span) return Range::all(width);
  return {(a.low + b.low) & ones(width), a.span + b.span, std::min(a.step, b.step)};
}

std::uint64_t largest(Range range, unsigned width) {
  return range.wraps(width) ? ones(width) : range.low + range.span;
}

Range shifted_right(Range range, std::uint64_t count, unsigned width) {
  if (count == 0) return range;
  return {0, count < width ? largest(range, width) >> count : 0, 0};
}

// The range of the low `length` bits, extended to `width`.
Range extended(Range range, unsigned length, bool is_signed, unsigned width) {
  const std::uint64_t bias = is_signed ? std::uint64_t{1} << (length - 1) : 0;
  range.low = (range.low + bias) & ones(length);
  if (range.wraps(length)) range = Range::all(length);
  range.low = (range.low - bias) & ones(width);
  return range;
}

Range range_of(TermPool& terms, Term term, unsigned depth = max_depth) {
  const trace::Node node = terms.node(term.id());
  const unsigned width = term.width();
  const unsigned length = std::clamp<unsigned>(node.length, 1, width);
  if (node.op == Op::constant) return {node.value, 0, 63};
  if (node.op == Op::input || node.op == Op::vector) return Range::all(length);
  if (depth == 0) return Range::all(width);

  const auto of = [&](NodeId id) { return range_of(terms, terms[id], depth - 1); };
  const auto number = [&](NodeId id) -> std::optional<std::uint64_t> {
    const Term operand = terms[id];
    return terms.node(operand.id()).op == Op::constant ? std::optional(operand.value)
                                                       : std::nullopt;
  };
  switch (node.op) {
    case Op::extract:
    case Op::sign_extract:
      return extended(shifted_right(of(node.a), node.low, terms[node.a].width()), length,
                      node.op == Op::sign_extract, width);
    case Op::add_constant:
      return sum(of(node.a), {node.addend(), 0, 63}, width);
    case Op::add:
      return sum(of(node.a), of(node.b), width);
    case Op::sub: {
      const Range b = of(node.b);
      return sum(of(node.a), {-(b.low + b.span), b.span, b.step}, width);
    }
    case Op::mul:
      return scaled(of(node.a), number(node.b).value_or(0), width);
    case Op::shl: {
      const std::uint64_t count = number(node.b).value_or(width);
      return scaled(of(node.a), count < width ? std::uint64_t{1} << count : 0, width);
    }
    case Op::lshr:
      return number(node.b) ? shifted_right(of(node.a), *number(node.b), width) : Range::all(width);
    case Op::bit_and: {
      const std::uint64_t mask = number(node.b).value_or(number(node.a).value_or(ones(width)));
      const auto step = static_cast<unsigned>(std::countr_zero(mask | std::uint64_t{1} << 63));
      return {0, std::min(mask, largest(of(number(node.b) ? node.a : node.b), width)), step};
    }
    case Op::bit_or:
    case Op::bit_xor: {
      const std::uint64_t both = largest(of(node.a), width) | largest(of(node.b), width) | 1;
      return Range::all(static_cast<unsigned>(std::bit_width(both)));
    }
    default:
      return Range::all(width);
  }
}

}  // namespace

std::uint64_t upper_bound(Term term) { return largest(range_of(term.pool(), term), term.width()); }

void Tables::start_run() {
  count_ = 0;
  known_.clear();
}

std::optional<std::uint32_t> Tables::number_of(const Shape& shape) {
  const ByteView now(host_bytes(shape.address), shape.size());
  Known& known = known_[shape.address];
  if (known.shape == shape && known.contents.empty()) return known.number;
  if (!bridge_can_access(shape.address, now.size(), PROT_READ) ||
      recorder_.memory().any_symbolic(shape.address, now.size())) {
    return std::nullopt;
  }
  if (known.shape == shape && std::ranges::equal(known.contents, now)) return known.number;

  // The page after the one that was read may lie beyond the end of a mapped file.
  Bytes contents(now.size());
  const Address first = shape.address;
  const Address last = first + now.size() - 1;
  if (count_ == decltype(shared_.tables)::capacity ||
      bridge_try_read(contents.data(), first, contents.size()) != contents.size()) {
    return std::nullopt;
  }
  trace::Table& table = shared_.tables.items[count_];
  table.address = shape.address;
  table.entries = shape.entries;
  table.stride_log2 = shape.stride_log2;
  for (std::size_t entry = 0; entry < shape.entries; ++entry) {
    table.values[entry] = 0;
    std::memcpy(&table.values[entry], &contents[entry << shape.stride_log2], shape.length / 8);
  }
  if (((bridge_protection(first) | bridge_protection(last)) & PROT_WRITE) == 0) contents.clear();
  known = {shape, count_, std::move(contents)};
  shared_.tables.size.store(++count_, std::memory_order_release);
  return known.number;
}

std::optional<Term> Tables::load(Term address, unsigned length, std::uint64_t value) {
  const Range range = range_of(recorder_.terms(), address);
  const unsigned stride_log2 = std::min(range.step, max_stride_log2);
  const std::uint64_t steps = range.span >> stride_log2;
  if (steps >= trace::Table::max_entries || range.wraps(address.width())) return std::nullopt;

  const auto number =
      number_of({range.low, static_cast<std::uint32_t>(steps + 1), stride_log2, length});
  if (!number) return std::nullopt;
  return recorder_.terms().append(Op::lookup, length, 0, 0, address.id(), *number, 0,
                                  value & ones(length));
}

}  // namespace braid::runtime::tracer
