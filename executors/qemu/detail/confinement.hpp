// Lets a process, and all that it starts, write only to its scratch directory, its input and
// /dev/null. The kernel's Landlock enforces it, which needs no privileges.
#pragma once

#include <braid/executors/detail/scratch.hpp>
#include <braid/framework/files.hpp>

namespace braid::detail {

class Confinement {
 public:
  // Throws UsageError if the kernel cannot do it.
  explicit Confinement(const Scratch& scratch);

  // For a child, between fork and exec.
  [[nodiscard]] bool enter() const;

 private:
  void allow(const std::filesystem::path& path, std::uint64_t rights);

  UniqueFd rules_;
};

}  // namespace braid::detail
