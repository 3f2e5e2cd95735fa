// A position in machine code, and the call or jump that ends there. Code cannot be disassembled
// backwards, so these are recognised by their bit patterns. MipsCode does that for MIPS.
#pragma once

#include <cstring>
#include <optional>

#include <braid/base/bytes.hpp>
#include <braid/base/records/process_state.hpp>

namespace braid::binary {

struct CodePointer {
  ByteView segment;
  std::int64_t position = 0;
  bool thumb = false;

  // The value that lies so many bytes from here, or 0 outside the segment.
  template <class Unit>
  [[nodiscard]] Unit at(std::int64_t distance) const {
    Unit unit = 0;
    const auto start = static_cast<std::size_t>(position + distance);
    if (start < segment.size() && segment.size() - start >= sizeof unit) {
      std::memcpy(&unit, &segment[start], sizeof unit);
    }
    return unit;
  }
};

struct Call {
  unsigned size = 0;                     // Without the prefixes of x86, and with a delay slot.
  std::optional<std::int64_t> target{};  // From the return address, if the call is direct.
};

// The call that ends just before this place.
[[nodiscard]] std::optional<Call> call_before(const CodePointer& code, Machine machine);

// The target of the unconditional, direct jump that ends just before this place, from here.
[[nodiscard]] std::optional<std::int64_t> jump_before(const CodePointer& code, Machine machine);

}  // namespace braid::binary
