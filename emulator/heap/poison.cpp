#include <braid/emulator/heap/poison.hpp>

#include <bit>
#include <system_error>

namespace braid::runtime::heap {

Poison::Poison(Pages arena)
    : arena_(arena),
      bits_(static_cast<std::uint8_t*>(mmap(nullptr, mapped_size(), PROT_READ | PROT_WRITE,
                                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0))),
      is_saved_(mapped_size() / page_size) {
  if (bits_ == MAP_FAILED) {
    throw std::system_error(errno, std::generic_category(), "no address space for --check-heap");
  }
}

Poison::~Poison() { munmap(bits_, mapped_size()); }

std::optional<Address> Poison::first_in(Address start, std::uint64_t size) const {
  if (!arena_.contains(start)) return std::nullopt;
  const std::uint64_t first = start - arena_.start;
  const std::uint64_t end = first + std::min(size, arena_.end - start);
  for (std::uint64_t bit = first; bit < end; bit = bit / 64 * 64 + 64) {
    std::uint64_t word = 0;
    std::memcpy(&word, &bits_[bit / 64 * 8], sizeof word);
    word >>= bit % 64;
    if (word == 0) continue;
    const std::uint64_t found = bit + static_cast<unsigned>(std::countr_zero(word));
    return found < end ? std::optional(arena_.start + found) : std::nullopt;
  }
  return std::nullopt;
}

void Poison::set(Address start, Address end, bool poisoned) {
  if (start >= end) return;
  const std::uint64_t first = start - arena_.start;
  const std::uint64_t last = end - 1 - arena_.start;
  for (std::size_t page = first / 8 / page_size; page <= last / 8 / page_size; ++page) save(page);

  const auto change = [&](std::uint8_t& byte, unsigned mask) {
    byte = static_cast<std::uint8_t>(poisoned ? byte | mask : byte & ~mask);
  };
  const unsigned head = 0xffU << first % 8;
  const unsigned tail = 0xffU >> (7 - last % 8);
  if (first / 8 == last / 8) return change(bits_[first / 8], head & tail);
  change(bits_[first / 8], head);
  std::fill(&bits_[first / 8 + 1], &bits_[last / 8], poisoned ? 0xff : 0);
  change(bits_[last / 8], tail);
}

void Poison::save(std::size_t page) {
  if (!journaling_ || is_saved_[page]) return;
  is_saved_[page] = true;
  SavedPage& saved = saved_.emplace_back();
  saved.number = page;
  std::memcpy(saved.bits.data(), &bits_[page * page_size], page_size);
}

void Poison::clear() {
  madvise(bits_, mapped_size(), MADV_DONTNEED);
  journaling_ = false;
}

void Poison::restore() {
  for (const SavedPage& page : saved_) {
    std::ranges::copy(page.bits, &bits_[page.number * page_size]);
    is_saved_[page.number] = false;
  }
  saved_.clear();
}

}  // namespace braid::runtime::heap
