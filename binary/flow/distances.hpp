// How far each block of a module is from some targets, for directed fuzzing. A distance is the
// fewest jumps, calls and steps from block to block that lead there. Calls through pointers, and
// into other modules, are not followed.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>

#include <braid/binary/module_file.hpp>

namespace braid::binary {

class Distances {
 public:
  // The targets are offsets in the file. This decodes all of the module's functions.
  Distances(const ModuleFile& file, std::span<const std::uint32_t> targets);

  // From the block that holds this offset. Nothing if no way leads from there to a target.
  [[nodiscard]] std::optional<std::uint32_t> from(std::uint32_t offset) const;

 private:
  struct Reached {
    std::uint32_t end;
    std::uint32_t distance;
  };

  std::map<std::uint32_t, Reached> blocks_;  // By where they begin.
};

}  // namespace braid::binary
