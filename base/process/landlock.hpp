// Rules under which a process, and all that it starts, can change only the files that are named and
// signal only one another. The kernel's Landlock enforces them, which needs no privileges.
#pragma once

#include <braid/base/files.hpp>

namespace braid {

class Landlock {
 public:
  // The versions of the kernel's interface that brought these.
  static constexpr long guards_truncation = 3;
  static constexpr long guards_signals = 6;

  // Without `network`, abstract sockets from outside are out of reach too.
  explicit Landlock(bool network);

  // 0 if the kernel has no Landlock, and then the rest does nothing.
  [[nodiscard]] static long version();

  // A file, or a folder with all that it holds. One that is missing, or has no name, is passed
  // over.
  void allow(const std::filesystem::path& path);

  // For a child, between fork and exec, once it has given up new privileges.
  [[nodiscard]] bool enter() const;

 private:
  long version_ = version();
  UniqueFd rules_;
};

}  // namespace braid
