// Puts the guest's memory and mappings back as they were at the snapshot.
//
// Writable pages start write-protected. The first write to one saves its contents and makes it hot:
// from then on it is writable, and is copied back after every run, which is far cheaper than a
// fault. A page that runs have stopped changing cools down again.
#pragma once

#include <memory>
#include <unordered_map>

#include <braid/emulator/snapshot/page_set.hpp>

namespace braid::runtime {

class MemorySnapshot {
 public:
  // Takes the snapshot, and starts to watch.
  void watch();

  // Stops watching for good, and gives the guest's pages their own protection back.
  void abandon();

  // False once abandoned, which it does by itself if a run changes more than is worth copying.
  [[nodiscard]] bool watching() const { return watching_; }

  // Of the pages that any run has changed.
  [[nodiscard]] std::uint64_t changed_bytes() const { return pages_.size() * page_size; }

  // Before a write. Returns whether the page was protected by this class.
  bool make_writable(Address page);
  void make_writable(Pages pages);

  // Before these pages are unmapped, replaced, discarded or given another protection.
  void disturb(Pages pages);

  // After the guest has mapped these pages, or given them up.
  void note_mapped(Pages pages);
  void note_unmapped(Pages pages);

  // Returns false, having abandoned the snapshot, if the kernel refuses a mapping.
  bool restore();

 private:
  using Contents = std::array<std::uint8_t, page_size>;

  struct Page {
    Address address = 0;
    std::unique_ptr<Contents> saved;
    int protection = 0;
    bool hot = false;
    std::uint8_t times_unchanged = 0;
  };

  [[nodiscard]] std::span<const Region> regions_in(Pages pages) const;
  Page& save(Address address, int protection);
  void heat(Page& page);
  bool rebuild(Region region);
  void copy_back();
  void cool_idle_pages();

  bool watching_ = false;
  std::vector<Region> regions_;
  std::unordered_map<Address, Page> pages_;
  std::vector<Page*> hot_;
  PageSet added_;
  PageSet disturbed_;
  std::uint64_t restores_ = 0;
};

}  // namespace braid::runtime
