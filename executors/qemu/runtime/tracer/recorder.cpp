#include <braid/executors/qemu/runtime/tracer/recorder.hpp>

namespace braid::runtime::tracer {
namespace {

constexpr std::string_view unseen_write = "overwritten unseen";

}  // namespace

void Recorder::start_run(ByteView input) {
  shared_.clear();
  terms_.clear();
  memory_.clear();
  input_ = input;
  queries_ = 0;
  causes_.clear();
  fixed_.clear();
}

Term Recorder::narrowed(Term known, std::uint64_t value, unsigned width) {
  if (known.width() > width && ((known.value ^ value) & ones(known.width())) == 0) {
    return bits(known, 0, width);
  }
  concretised(unseen_write);
  return terms_.constant(value, width);
}

Term Recorder::piece(Cell first, unsigned length, std::uint64_t value, unsigned width) {
  const Term real = terms_.constant(value & ones(length), width);
  if (!first.symbolic()) return real;
  if (first.is_input()) {
    if (std::memcmp(&input_[first.offset()], &value, length / 8) == 0) {
      return terms_.append(Op::input, real.width(), 0, length, first.offset(), 0, 0, real.value);
    }
  } else if (const Term whole = terms_[first.node()];
             (whole.value >> 8 * first.byte() & ones(length)) == real.value) {
    return extract(whole, 8 * first.byte(), length, width);
  }
  concretised(unseen_write);
  return real;
}

Term Recorder::load(Address address, unsigned length, std::uint64_t value, unsigned width) {
  const unsigned size = length / 8;
  const std::array cells = memory_.word(address);

  // Each run of bytes that belong together is one piece. There is usually one.
  Term result = terms_.constant(value & ones(length), width);
  for (unsigned start = 0, end = 1; start < size; start = end++) {
    const Cell first = cells[start];
    if (!first.symbolic()) continue;
    while (end < size && cells[end] == first + (end - start) &&
           (first.is_input() || cells[end].byte() != 0)) {
      ++end;
    }
    const unsigned bits = 8 * (end - start);
    if (bits == length) return piece(first, length, value, width);
    result = deposit(result, piece(first, bits, value >> 8 * start, bits), 8 * start, bits);
  }
  return result;
}

Term Recorder::load(Address address, unsigned length) {
  std::uint64_t value = 0;
  std::memcpy(&value, host_bytes(address), length / 8);
  return load(address, length, value, length);
}

void Recorder::store(Address address, Term term, unsigned length) {
  if (!term.symbolic()) return memory_.clear(address, length / 8);
  const trace::Node& node = terms_.node(term.id());
  // Copies of the input stay the input, so that they join up again when they are read together.
  const bool is_input = node.op == Op::input && node.length >= length &&
                        std::uint64_t{node.a} + length / 8 <= input_.size();
  memory_.set(address, length / 8, is_input ? Cell::of_input(node.a) : Cell::of_node(term.id()));
}

void Recorder::mark_input(Address address, std::uint64_t size, std::uint64_t offset) {
  if (offset >= input_.size()) return;
  const ByteView part = input_.subspan(offset, std::min(size, input_.size() - offset));
  const std::uint8_t* const bytes = host_bytes(address);
  for (std::size_t start = 0; start < part.size();) {
    const auto end = static_cast<std::size_t>(
        std::mismatch(&part[start], part.data() + part.size(), bytes + start).second - bytes);
    memory_.set(address + start, end - start,
                Cell::of_input(static_cast<std::uint32_t>(offset + start)));
    shared_.counts.input_bytes += end - start;
    start = end + 1;
  }
}

bool Recorder::fix(Term term) {
  if (is_fixed(term)) return false;
  const NodeId id = terms_.base_of(term.id());
  if (id >= fixed_.size()) fixed_.resize(2 * std::size_t{id} + 1);
  return fixed_[id] = true;
}

void Recorder::query(trace::QueryKind kind, Term term, Site site) {
  if (!term.symbolic() || site.location == 0 || full()) return;
  if ((kind == trace::QueryKind::address || kind == trace::QueryKind::jump) && !fix(term)) return;
  shared_.queries.items[queries_] = {site.location, site.context, term.id(), kind};
  shared_.queries.size.store(++queries_, std::memory_order_release);
}

void Recorder::concretised(std::string_view cause) {
  auto& counts = shared_.counts.concretised;
  const auto index =
      static_cast<std::size_t>(std::ranges::find(causes_, cause.data()) - causes_.begin());
  if (index == causes_.size() && index < counts.size()) {
    causes_.push_back(cause.data());
    cause.copy(counts[index].name.data(), counts[index].name.size());
  }
  ++counts[std::min(index, counts.size() - 1)].count;
}

}  // namespace braid::runtime::tracer
