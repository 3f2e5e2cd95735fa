// What the emulator needs to know of a probe. Users make probes with observers/probes.hpp.
#pragma once

#include <array>
#include <cstdint>

namespace braid {

inline constexpr unsigned max_probe_arguments = 6;
inline constexpr std::uint32_t max_probe_bytes = 4096;  // For one argument.

inline constexpr unsigned max_probe_reads = 8;
inline constexpr unsigned max_probe_writes = 4;

enum class ProbeKind : std::uint8_t { function, address, system_call };

// How much is copied from where an argument points.
struct ProbeCapture {
  enum class End : std::uint8_t { at_limit, at_zero, at_argument };

  std::uint32_t limit = 0;
  End end = End::at_limit;
  std::uint8_t size_argument = 0;
};

// A value in the target: a base, and then some loads that each follow it as a pointer.
struct ProbeOperand {
  enum class Base : std::uint8_t { none, argument, result, in_register, symbol, address };
  struct Load {
    std::int64_t offset = 0;
    std::uint8_t size = 0;  // 0 for the guest's word.
  };

  Base base = Base::none;
  std::uint8_t load_count = 0;
  std::uint64_t number = 0;      // Of the argument, or the address in the probe's module.
  std::array<char, 128> name{};  // Of the register or the symbol.
  std::array<Load, 4> loads{};
};

// What a probe does when the guest reaches it, in the order of these fields.
struct ProbeActions {
  enum class Ending : std::uint8_t { none, skip, exit };
  struct Write {
    ProbeOperand place;
    std::uint64_t value = 0;
  };

  bool on_return = false;
  std::array<ProbeCapture, max_probe_arguments> captures{};
  std::array<ProbeOperand, max_probe_reads> reads{};
  ProbeOperand memory{};
  std::uint32_t memory_size = 0;
  std::array<Write, max_probe_writes> writes{};
  Ending ending = Ending::none;
  std::uint64_t result = 0;  // Of the skipped call, or the run's exit status.

  [[nodiscard]] bool intervenes() const {
    return ending != Ending::none || writes.front().place.base != ProbeOperand::Base::none;
  }

  void each_operand(auto&& visit) const {
    for (const ProbeOperand& read : reads) visit(read);
    visit(memory);
    for (const Write& write : writes) visit(write.place);
  }
};

}  // namespace braid
