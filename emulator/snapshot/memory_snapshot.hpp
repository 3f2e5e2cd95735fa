// Puts the guest's memory and mappings back as they were at the snapshot.
//
// The snapshot's pages start write-protected. The first write to one saves its contents and makes
// it hot: from then on it is writable, and is copied back after every run, which is far cheaper
// than a fault. A page that runs have stopped changing cools down again.
//
// Pages that a run unmaps, replaces or discards are not copied. They are set aside: the host's
// kernel moves their mapping out of the guest's reach, and the restore moves it back. The others
// are in place. So a restore costs what a run has written, however large its mappings are.
#pragma once

#include <memory>
#include <unordered_map>

#include <braid/emulator/snapshot/page_set.hpp>
#include <braid/emulator/snapshot/stash.hpp>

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

  // The first stretch of these pages that was not mapped at the snapshot.
  [[nodiscard]] Pages first_gap(Pages pages) const { return mapped_.first_gap(pages); }

  // Before a write. Returns whether this class had protected any of the pages.
  bool make_writable(Pages pages);

  // Before the host unmaps or replaces these pages, which leaves holes. If it then fails to,
  // `put_back` takes the result, and fills them again.
  std::size_t set_aside(Pages pages);
  void put_back(std::size_t count);

  // Before these pages are discarded. It leaves mappings of the same kind, which are empty.
  void set_aside_contents(Pages pages);

  // Before these pages are moved or extended. It leaves copies, which are the run's own.
  void detach(Pages pages);

  // After the guest has mapped these pages, or given them up.
  void note_mapped(Pages pages);
  void note_unmapped(Pages pages);

  // After an mprotect that gave this result.
  void note_protected(Pages pages, int protection, Result result);

  // Returns false, having abandoned the snapshot, if the kernel refuses a mapping. Code that
  // comes back loses its translations, unless it is in `kept_code`.
  bool restore(const PageSet& kept_code);

 private:
  using Contents = std::array<std::uint8_t, page_size>;

  struct Original : Region {
    int flags = 0;  // QEMU's.
  };

  struct Page {
    Address address = 0;
    std::unique_ptr<Contents> saved;
    bool executable = false;
    std::uint8_t times_unchanged = 0;
  };

  // Both call visit(Original) for each piece of the snapshot among these pages.
  void each_original(Pages pages, auto&& visit) const;
  void each_in_place(Pages pages, auto&& visit);

  void heat(const Original& cold);
  void protect_cold(Pages pages) const;
  bool stash(const Original& piece, Stash::Leaves leaves);
  void restore_protection(const Original& piece);
  [[nodiscard]] bool cools(Page& page);
  void copy_back() const;

  bool watching_ = false;
  std::vector<Original> originals_;
  PageSet mapped_;  // The same pages.
  std::unordered_map<Address, Page> pages_;
  PageSet hot_;
  std::size_t hot_count_ = 0;
  // The hot pages that were writable at the snapshot. A run has to reprotect any other to change
  // it.
  std::vector<Page*> copied_back_;
  std::uint64_t restores_ = 0;

  // What this run has done.
  PageSet added_;
  PageSet reprotected_;
  PageSet aside_;
  std::vector<Stash> stashes_;
};

}  // namespace braid::runtime
