#include <braid/observers/operand.hpp>

#include <bit>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>

namespace braid {

using Base = ProbeOperand::Base;

Operand::Operand(Base base, std::uint64_t number, std::string_view name)
    : data_{.base = base, .number = number} {
  const bool needs_name = base == Base::in_register || base == Base::symbol;
  if (name.size() >= data_.name.size() || (needs_name && name.empty())) {
    throw UsageError(fmt::format("an operand's name has 1 to {} bytes, unlike {}; use its address",
                                 data_.name.size() - 1, quoted(name)));
  }
  name.copy(data_.name.data(), name.size());
}

Operand Operand::argument(unsigned index) {
  if (index < max_probe_arguments) return {Base::argument, index};
  throw UsageError(fmt::format("a probe sees arguments 0 to {}, not argument {}",
                               max_probe_arguments - 1, index));
}

Operand Operand::result() { return {Base::result, 0}; }
Operand Operand::in_register(std::string_view name) { return {Base::in_register, 0, name}; }
Operand Operand::address_of(std::string_view symbol) { return {Base::symbol, 0, symbol}; }
Operand Operand::address_of(std::uint64_t address) { return {Base::address, address}; }

Operand Operand::pointee(unsigned size, std::int64_t offset) const {
  if (size > sizeof(std::uint64_t) || std::popcount(size) > 1) {
    throw UsageError(
        fmt::format("an operand has 1, 2, 4 or 8 bytes, not {}; copy more with with_memory", size));
  }
  if (data_.load_count == data_.loads.size()) {
    throw UsageError(fmt::format("an operand follows at most {} pointers", data_.loads.size()));
  }
  Operand further = *this;
  further.data_.loads[further.data_.load_count++] = {offset, static_cast<std::uint8_t>(size)};
  return further;
}

}  // namespace braid
