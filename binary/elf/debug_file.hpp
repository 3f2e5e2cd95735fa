// Finds a module's separate debug file where GDB would, on this machine alone.
#pragma once

#include <filesystem>
#include <string>

#include <braid/base/files.hpp>

namespace braid::detail {

// What a module says of its debug file. Any part may be empty.
struct DebugClues {
  ByteView build_id;
  std::string link;
  std::uint32_t link_crc = 0;
};

// Empty if no file matches. /usr/lib/debug is looked for under every folder above the module, so a
// sysroot's own is found too.
[[nodiscard]] std::string find_debug_file(const std::filesystem::path& module,
                                          const DebugClues& clues);

// No descriptor for anything else, such as a pipe that nobody writes to.
[[nodiscard]] UniqueFd open_regular_file(const std::filesystem::path& path);

// A second descriptor, for a library that will close it.
[[nodiscard]] int duplicate(const UniqueFd& file);

}  // namespace braid::detail
