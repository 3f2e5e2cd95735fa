// A place in a module's machine code, and whether a call returns to it.
#pragma once

#include <cstring>
#include <optional>

#include <braid/base/bytes.hpp>
#include <braid/emulator/protocol/crash_record.hpp>

namespace braid::detail {

struct Code {
  ByteView segment;
  std::int64_t position = 0;
  bool thumb = false;

  // What lies so many bytes from here. Outside the segment it is 0.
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
  unsigned size = 0;                     // On x86, without prefixes.
  std::optional<std::int64_t> target{};  // From the return address, if the call is direct.
};

// The call that ends just before this place.
[[nodiscard]] std::optional<Call> call_before(const Code& code, protocol::Machine machine);

// The target of the unconditional, direct jump that ends just before this place, from here.
[[nodiscard]] std::optional<std::int64_t> jump_before(const Code& code, protocol::Machine machine);

}  // namespace braid::detail
