// execve. Within a run, a program for the same CPU is loaded into this emulator, which has its code
// translated already. Otherwise one that an emulator can run gets a new emulator on the same shared
// memory, so the whole process tree is observed. Any other is left to the kernel.
#pragma once

#include <bit>
#include <charconv>
#include <string>
#include <variant>

#include <braid/emulator/kernel/files/paths.hpp>
#include <braid/emulator/protocol/launch.hpp>

namespace braid::runtime {

// What the call would run, after any "#!" lines, if an emulator can run that. Otherwise its error,
// or no answer. The limit on the stack sets that on the arguments.
[[nodiscard]] std::variant<protocol::Launch, Answer> launch_for(const Syscall& call, Paths& paths,
                                                                std::uint64_t stack_limit);

// Puts the program in the place of this emulator's own. The subsystems have yet to start it.
void load_in_place(Runtime& runtime, const protocol::Launch& launch);

// How a plain value crosses execve, in the environment.
std::string to_hex(const auto& value) {
  std::string text;
  for (const std::uint8_t byte : bytes_in(value)) {
    for (const int digit : {byte >> 4, byte & 15}) text += "0123456789abcdef"[digit];
  }
  return text;
}

template <class T>
T from_hex(std::string_view text) {
  std::array<std::uint8_t, sizeof(T)> bytes{};
  for (std::size_t index = 0; index < std::min(bytes.size(), text.size() / 2); ++index) {
    std::from_chars(&text[2 * index], &text[2 * index] + 2, bytes[index], 16);
  }
  return std::bit_cast<T>(bytes);
}

// Replaces this emulator. Returns only if that fails.
Result execute(const protocol::Launch& launch, int channel_id, std::string_view heritage);

}  // namespace braid::runtime
