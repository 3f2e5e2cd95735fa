#include <braid/emulator/tracer/recorder.hpp>

namespace braid::runtime::tracer {

void Recorder::start_run(ByteView input) {
  shared_.clear();
  terms_.clear();
  memory_.clear();
  input_ = input;
  queries_ = vectors_ = sources_ = 0;
  vectors_full_ = false;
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

// Builds a loaded value from pieces: runs of bytes that are consecutive in one expression.
Term Recorder::assemble(const std::array<Cell, 8>& cells, unsigned length, std::uint64_t value,
                        unsigned width) {
  const unsigned size = length / 8;
  Term result = terms_.constant(value & ones(length), width);
  for (unsigned start = 0, end = 1; start < size; start = end++) {
    const Cell first = cells[start];
    if (!first.symbolic()) continue;
    const unsigned limit = std::min(size, start + first.reach());
    while (end < limit && cells[end] == first + (end - start)) ++end;
    const unsigned bits = 8 * (end - start);
    result = deposit(result, piece(first, bits, value >> 8 * start, bits), 8 * start, bits);
  }
  return result;
}

Term Recorder::load(Address address, unsigned length) {
  std::uint64_t value = 0;
  std::memcpy(&value, host_bytes(address), length / 8);
  return load(address, length, value, length);
}

std::optional<std::uint32_t> Recorder::append_vector(std::optional<std::uint32_t> recipe,
                                                     std::span<const trace::VectorCells> sources,
                                                     const TraceOperand* addresses,
                                                     std::span<const unsigned> sizes) {
  vectors_full_ = vectors_full_ || !recipe || vectors_ == decltype(shared_.vectors)::capacity;
  if (vectors_full_) return std::nullopt;
  shared_.vectors.items[vectors_] = {*recipe, sources_, {}};
  for (std::size_t index = 0; index < sources.size(); ++index) {
    const trace::VectorCells& cells = sources[index];
    const std::uint8_t* const real = host_bytes(addresses[index].value);
    trace::VectorSource& copy = shared_.sources.items[sources_++];
    copy.cells = cells;
    std::memcpy(copy.value.data(), real, copy.value.size());
    for (unsigned byte = 0; byte < sizes[index]; ++byte) {
      if (!cells[byte].symbolic() || *expected(cells[byte]) == real[byte]) [[likely]] {
        continue;
      }
      copy.cells[byte] = {};
      concretised(unseen_write);
    }
  }
  shared_.sources.size.store(sources_, std::memory_order_release);
  shared_.vectors.size.store(vectors_ + 1, std::memory_order_release);
  return vectors_++;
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
