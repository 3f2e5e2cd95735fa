// A file of code that the target has loaded, and places in it.
#pragma once

#include <compare>
#include <cstdint>
#include <string>

#include <braid/base/records/comparison.hpp>

namespace braid {

struct Module {
  std::uint32_t id = 0;  // The upper half of each CodeLocation in it.
  std::string name;
  std::string path;  // On the host. Code that is in no file has a name in brackets here too.
  bool covered = false;
};

struct Edge {
  CodeLocation from;  // The jump or call.
  CodeLocation to;

  friend auto operator<=>(const Edge&, const Edge&) = default;
};

[[nodiscard]] constexpr std::uint32_t module_of(CodeLocation location) {
  return static_cast<std::uint32_t>(location >> 32);
}

// The offset in the module's file, which need not be the address that a disassembler shows.
[[nodiscard]] constexpr std::uint32_t offset_of(CodeLocation location) {
  return static_cast<std::uint32_t>(location);
}

}  // namespace braid
