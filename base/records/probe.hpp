// What the emulator needs to know of a probe. Users make probes with observers/probes.hpp.
#pragma once

#include <cstdint>

namespace braid {

inline constexpr unsigned max_probe_arguments = 6;
inline constexpr std::uint32_t max_probe_bytes = 4096;  // For one argument.

enum class ProbeKind : std::uint8_t { function, address, system_call };

// How much is copied from where an argument points.
struct ProbeCapture {
  enum class End : std::uint8_t { at_limit, at_zero, at_argument };

  std::uint32_t limit = 0;
  End end = End::at_limit;
  std::uint8_t size_argument = 0;
};

}  // namespace braid
