// What the guest's paths mean on the host, when a folder stands in for "/". The executor uses it to
// find the program, and the runtime for every system call. It is a view, not a sandbox.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace braid {

// Debian's C library for another CPU.
struct CrossLibraries {
  std::string_view loader;
  std::string_view folder;
  std::string_view package;
  bool is_big_endian = false;
};

// Null if there is none with this loader. The loaders of MIPS have one name in both byte orders.
[[nodiscard]] const CrossLibraries* cross_libraries_for(std::string_view loader,
                                                        bool is_big_endian);

struct Sysroot {
  // Canonical. Empty if the guest sees the host as it is.
  std::string folder;

  // Paths that are the host's, with all that is under them, whatever the folder holds.
  std::vector<std::string> reserved;

  // Under these, the host has what the folder lacks. Without "/" among them, the root is sealed.
  std::vector<std::string> shared;
  std::string overlay{};  // Where a contained target's changes are, in the emulator.

  // Sealed, with nothing shared. `folder` exists, or is empty.
  [[nodiscard]] static Sysroot at(const std::string& folder);

  // If there is no folder yet and the host lacks this loader, takes Debian's folder for it.
  void adopt_cross_libraries(const std::string& loader, bool is_big_endian);

  [[nodiscard]] bool sealed() const;

  // The host's path for an absolute one, with links followed inside the folder, the last of them
  // only if `follow` says so. Nothing if they form a loop. A host's path into the folder works too.
  [[nodiscard]] std::optional<std::string> resolve(std::string_view path, bool follow) const;

  // The guest's path for one of the host's. Nothing if that is outside the folder.
  [[nodiscard]] std::optional<std::string_view> inside(std::string_view host_path) const;
};

}  // namespace braid
