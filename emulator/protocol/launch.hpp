// How an emulator is started: by the executor, or by the runtime when the guest calls execve.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <braid/base/process/string_array.hpp>
#include <braid/emulator/protocol/guest_cpu.hpp>

namespace braid::protocol {

// The guest's variables travel under a prefix, so neither the emulator's loader nor QEMU sees them.
inline constexpr std::string_view guest_variable_prefix = "guest:";
inline constexpr const char* channel_variable = "BRAID_CHANNEL";
inline constexpr const char* heritage_variable = "BRAID_HERITAGE";

struct Launch {
  std::string program;
  std::vector<std::string> arguments;  // Starting with the name that the program is called by.
  std::vector<std::string> environment;
  const GuestCpu* cpu = nullptr;

  [[nodiscard]] StringArray emulator_arguments() const;

  // `heritage` is what the runtime hands on to its successor; the executor has none.
  [[nodiscard]] StringArray emulator_environment(int channel_id, std::string_view heritage) const;
};

}  // namespace braid::protocol
