// How to get from a frame to its caller's, at one instruction.
#pragma once

#include <cstdint>

namespace braid::detail {

struct FrameRule {
  // A register plus an offset, or the word at that address.
  struct Value {
    enum class Base : std::uint8_t { unknown, sp, fp, lr, caller_sp };

    Base base = Base::unknown;
    std::int64_t offset = 0;
    bool loaded = false;
  };

  Value caller_sp{};
  Value return_address{};
  Value caller_fp{Value::Base::fp};
  bool outermost = false;
  bool of_signal = false;  // The "caller" was interrupted.
  bool exact = false;      // Where it leads to no caller, a search would find none either.
};

}  // namespace braid::detail
