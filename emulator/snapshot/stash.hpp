// A place outside the guest's memory for some of its mappings. The host's kernel moves only their
// page tables, so they keep their contents, their protection and their files.
#pragma once

#include <memory>

#include <braid/emulator/guest.hpp>

namespace braid::runtime {

class Stash {
 public:
  // What stays at the guest's address.
  enum class Leaves : bool { hole, empty_mapping };

  explicit Stash(Pages pages);

  [[nodiscard]] Pages pages() const { return pages_; }

  // Both may have moved only a part if they fail. The second replaces whatever the guest has there.
  [[nodiscard]] bool take(Leaves leaves);
  [[nodiscard]] bool give_back();

  // Fills an empty mapping that `take` has left, which has to be writable. The stash's own pages
  // lose their protection.
  void copy_written_pages() const;

 private:
  struct Unmap {
    std::size_t size;
    void operator()(std::uint8_t* start) const { munmap(start, size); }
  };

  Pages pages_;
  std::unique_ptr<std::uint8_t, Unmap> room_;
  std::uint8_t* start_ = nullptr;  // Null if there was no room.
};

}  // namespace braid::runtime
