// Rules under which a process, and all that it starts, can change only the files that are named and
// signal only one another. The kernel's Landlock enforces them, which needs no privileges.
#pragma once

#include <braid/base/files.hpp>

namespace braid {

class Landlock {
 public:
  // The first versions of Landlock that restrict truncation and signals.
  static constexpr long guards_truncation = 3;
  static constexpr long guards_signals = 6;

  // Without `network`, abstract sockets from outside are out of reach too.
  explicit Landlock(bool network);

  // Returns 0 if the kernel has no Landlock. The other functions then do nothing.
  [[nodiscard]] static long version();

  // Allows changes to a file, or to a folder and all that it holds. A missing or unnamed file is
  // skipped.
  void allow(const std::filesystem::path& path);

  // Call this in a child, between fork and exec, after PR_SET_NO_NEW_PRIVS.
  [[nodiscard]] bool enter() const;

 private:
  long version_ = version();
  UniqueFd rules_;
};

}  // namespace braid
