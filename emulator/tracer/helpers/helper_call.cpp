#include <braid/emulator/tracer/helpers/helper_call.hpp>

#include <stdexcept>

namespace braid::runtime::tracer {

Register::Register(std::string_view name) {
  for (; number < bridge_register_count(); ++number) {
    const TraceRegister candidate = bridge_register(number);
    if (name != candidate.name) continue;
    width = candidate.width;
    offset = candidate.offset;
    return;
  }
  throw std::logic_error("QEMU has no register " + std::string(name));
}

std::uint64_t Register::value() const {
  std::uint64_t value = 0;
  std::memcpy(&value, bridge_cpu_state() + offset, width / 8);
  return value;
}

void HelperEffects::clear() {
  overwritten.clear();
  stores.clear();
  registers.clear();
  results = {};
}

void HelperEffects::commit(Recorder& recorder, TraceCpu& cpu) const {
  for (const auto& [address, size] : overwritten) recorder.memory().clear(address, size);
  for (const auto& [address, term] : stores) {
    std::uint64_t real = 0;
    std::memcpy(&real, host_bytes(address), term.width() / 8U);
    recorder.store(address, observed(term, real), term.width());
  }
  for (const auto& [destination, term] : registers) {
    cpu.shadows[destination.number] = observed(term, destination.value()).id();
  }
  for (std::size_t position = 0; position < results.size(); ++position) {
    const Term term = results[position];
    TraceOperand& result = cpu.results[position];
    result.node = term.symbolic() ? observed(term, result.value).id() : 0;
  }
}

bool HelperCall::has_symbolic_operand() const {
  for (unsigned index = 0; index < helper_.operands; ++index) {
    const TraceOperand& each = cpu_.operands[index];
    const bool is_pointer = (helper_.pointers >> index & 1) != 0;
    if (each.node != 0 || (is_pointer && is_symbolic(each.value, helper_.model.vector_size))) {
      return true;
    }
  }
  return false;
}

Term HelperCall::operand(unsigned index, unsigned width) const {
  const TraceOperand& each = cpu_.operands[index];
  const bool is_narrow = each.node != 0 && width > 32 && each.value >> 32 == 0 &&
                         recorder_.terms()[each.node].width() == 32;
  return is_narrow ? zero_extend(recorder_.term(each, 32), width) : recorder_.term(each, width);
}

Address HelperCall::address(unsigned index) const {
  const Term address = operand(index, 64);
  recorder_.query(trace::QueryKind::address, address, site_);
  return address.value;
}

Lanes HelperCall::read(unsigned index, unsigned lane_width) const {
  Lanes lanes;
  for (unsigned offset = 0; offset < helper_.model.vector_size; offset += lane_width / 8) {
    lanes.push_back(load(cpu_.operands[index].value + offset, lane_width));
  }
  return lanes;
}

Term HelperCall::get(Register source) const {
  return recorder_.term({source.value(), cpu_.shadows[source.number]}, source.width);
}

void HelperCall::overwrite_first_vector() {
  if ((helper_.pointers & 1) != 0) overwrite(cpu_.operands[0].value, helper_.model.vector_size);
}

}  // namespace braid::runtime::tracer
