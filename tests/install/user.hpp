// Someone who builds a project of their own on Braid, and has neither this checkout, nor its build,
// nor the cache that QEMU was built in.
#pragma once

#include "install/out_of_reach.hpp"

namespace braid::test {

inline const std::filesystem::path checkout = BRAID_SOURCE_DIR;
inline const std::filesystem::path build_tree = BRAID_BINARY_DIR;
extern const std::filesystem::path qemu_cache;

// Requires that the command succeeded, and returns what it printed.
std::string output_of(const Finished& finished);

class User {
 public:
  User();

  // Installs this build in `home`, and then moves it. Returns the new prefix.
  [[nodiscard]] std::filesystem::path install() const;

  // Runs a command in `home`.
  Finished run(const Words& words) const;

  // Configures the project. `build` also builds its program, `mine`.
  void configure(const Words& options) const;
  void build(const Words& options) const;

  // Fuzzes the demo's parser. `fuzzer` is a command that takes the usual flags.
  Finished fuzz(const Words& fuzzer) const;
  void check_finds_crash(const Words& fuzzer) const;

  // From now on, pkg-config knows of these alone.
  void keep_only_modules(const Words& modules);

  // Options for `build`, with which it finds QEMU already built.
  [[nodiscard]] static Words with_qemu_cache();

  TempDir home;
  std::filesystem::path project = home / "project";
  std::filesystem::path built = home / "build";
  Words variables;
  Paths hidden = {checkout, build_tree, qemu_cache};
  Paths shown = {home.path()};
};

}  // namespace braid::test
