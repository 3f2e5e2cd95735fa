// Keeps anonymous mappings that the guest has given up, for the next run to have again.
//
// Runs ask for the same memory time after time, and a fresh page costs a fault, which is twenty
// times dearer than clearing an old one. A kept range is zeroed and inaccessible, so the guest
// cannot tell it from one that is unmapped.
#pragma once

#include <braid/emulator/snapshot/page_set.hpp>

namespace braid::runtime {

class PagePool {
 public:
  // Only smaller mappings are kept.
  static constexpr std::uint64_t largest_kept = 4 << 20;

  // Stand-ins for the host's calls, on the guest's behalf. The second may keep only a part of the
  // pages, because the restore needs the snapshot's addresses.
  void* map(Pages pages, int protection, int flags, int fd, off_t offset);
  int unmap(Pages pages, Pages keepable);

  // While disabled it keeps nothing, and any thread may use it.
  void enable();
  void disable();
  [[nodiscard]] bool enabled() const { return enabled_; }

  [[nodiscard]] std::uint64_t size() const;

 private:
  [[nodiscard]] bool reuse(Pages pages, int protection, int flags);
  void release(Pages pages);

  PageSet kept_;
  bool enabled_ = false;
  bool has_swap_ = true;
};

}  // namespace braid::runtime
