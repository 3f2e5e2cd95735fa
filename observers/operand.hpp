// A value in the target, for a probe to read or write (probes.hpp):
//
//   Operand::argument(0).pointee(4, 16)      the 4 bytes at offset 16 of what it points to
//   Operand::global("position", 2)           a variable of 2 bytes
//
// Each function throws UsageError for what is beyond its limits.
#pragma once

#include <cstdint>
#include <string_view>

#include <braid/base/records/probe.hpp>

namespace braid {

class Operand {
 public:
  [[nodiscard]] static Operand argument(unsigned index);

  // The return value, for a probe `on_return`.
  [[nodiscard]] static Operand result();

  // A whole general register: "rbx", "ebx" on i386, "r4", "x19" or "s0".
  [[nodiscard]] static Operand in_register(std::string_view name);

  // The address of a symbol in any module, or one in the probe's own module as objdump shows it.
  [[nodiscard]] static Operand address_of(std::string_view symbol);
  [[nodiscard]] static Operand address_of(std::uint64_t address);

  // The variable of `size` bytes that is there.
  [[nodiscard]] static Operand global(std::string_view symbol, unsigned size) {
    return address_of(symbol).pointee(size);
  }
  [[nodiscard]] static Operand global(std::uint64_t address, unsigned size) {
    return address_of(address).pointee(size);
  }

  // The integer of 1, 2, 4 or 8 bytes at this offset from where the operand points. Without a size
  // it is a pointer. Up to four of these can be chained.
  [[nodiscard]] Operand pointee(unsigned size = 0, std::int64_t offset = 0) const;

  [[nodiscard]] const ProbeOperand& data() const { return data_; }

 private:
  Operand(ProbeOperand::Base base, std::uint64_t number, std::string_view name = {});

  ProbeOperand data_;
};

}  // namespace braid
