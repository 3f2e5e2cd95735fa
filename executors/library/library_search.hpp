// Finds libraries by name, in the places where the target's loader would look.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <braid/base/sysroot.hpp>
#include <braid/binary/elf/elf_file.hpp>
#include <braid/framework/settings.hpp>

namespace braid::library {

// Paths that it returns are the host's.
class LibrarySearch {
 public:
  LibrarySearch(const Target& target, Sysroot root);

  // The library that a user means by a name without a slash. One for this machine comes first.
  [[nodiscard]] std::optional<std::string> find(const std::string& name) const;

  // The library that the file at `path` needs, which is for the same CPU.
  [[nodiscard]] std::optional<std::string> find_needed(const std::string& name,
                                                       const std::string& path) const;

  // The names of all libraries in those places.
  [[nodiscard]] std::vector<std::string> names() const;

 private:
  [[nodiscard]] std::string on_host(const std::string& path) const;
  [[nodiscard]] std::vector<std::string> candidates(const std::string& name,
                                                    std::vector<std::string> first_folders) const;
  void read_cache();
  void list_system_folders();

  Sysroot root_;
  std::string working_directory_;
  std::vector<std::string> user_folders_;  // From LD_LIBRARY_PATH.
  std::vector<std::string> cached_;        // The paths in /etc/ld.so.cache.
  std::vector<std::string> system_folders_;
};

// The file of a library that the user has named without a slash.
[[nodiscard]] std::optional<std::string> find_library(const Target& target,
                                                      const std::string& name);

// Throws a UsageError that offers similar names.
[[noreturn]] void refuse_missing_library(const Target& target, const std::string& name);

// Whether the file is a library, and cannot also run as a program, as a loader can.
[[nodiscard]] bool is_only_library(const std::string& path);

// Throws a UsageError that shows how to use --call on this library.
[[noreturn]] void refuse_without_calls(const std::string& name, const std::string& path);

// The functions that a library exports.
[[nodiscard]] std::vector<std::string> function_names(const binary::ElfFile& file);

}  // namespace braid::library
