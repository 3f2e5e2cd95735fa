// A bit for each byte of the checked heap, which is set if the guest must not touch that byte. The
// bits are outside the guest's memory, and translated code reads them (bridge/heap.c).
#pragma once

#include <braid/emulator/guest.hpp>

namespace braid::runtime::heap {

class Poison {
 public:
  explicit Poison(Pages arena);
  ~Poison();
  Poison(const Poison&) = delete;
  Poison& operator=(const Poison&) = delete;

  [[nodiscard]] Pages arena() const { return arena_; }

  // The bitmap. It continues past the arena's end with a page of zeros.
  [[nodiscard]] const std::uint8_t* bits() const { return bits_; }

  [[nodiscard]] bool at(Address address) const {
    const std::uint64_t bit = address - arena_.start;
    return bit < arena_.size() && (bits_[bit / 8] >> bit % 8 & 1) != 0;
  }

  [[nodiscard]] std::optional<Address> first_in(Address start, std::uint64_t size) const;

  // The range must lie within the arena.
  void set(Address start, Address end, bool poisoned);

  void take_snapshot() { journaling_ = true; }
  void restore();

  // Clears every bit. There is no restore after it.
  void clear();

 private:
  struct SavedPage {
    std::size_t number;
    std::array<std::uint8_t, page_size> bits;
  };

  [[nodiscard]] std::size_t mapped_size() const { return arena_.size() / 8 + page_size; }
  void save(std::size_t page);

  Pages arena_;
  std::uint8_t* bits_;
  bool journaling_ = false;
  std::vector<bool> is_saved_;
  std::vector<SavedPage> saved_;
};

}  // namespace braid::runtime::heap
