// A cell for each byte of memory, which says which byte of which expression it holds. The vector
// registers in a CPU's state have addresses too. Clearing costs only as much as a run touched.
#pragma once

#include <algorithm>
#include <bit>
#include <memory>
#include <unordered_map>
#include <utility>
#include <vector>

#include <braid/emulator/bridge/tracing/tracer.h>
#include <braid/emulator/guest.hpp>
#include <braid/observers/trace_format.hpp>

namespace braid::runtime::tracer {

using trace::Cell;

// The loop has no early exit, so that the compiler vectorises it.
[[nodiscard]] inline bool any_symbolic(std::span<const Cell> cells) {
  std::uint32_t any = 0;
  for (const Cell cell : cells) any |= std::bit_cast<std::uint32_t>(cell);
  return any != 0;
}

class ShadowMemory {
 public:
  ShadowMemory();

  // The hints that translated code tests (bridge/tracing/tracer.h). Their address never changes.
  [[nodiscard]] const std::uint8_t* hints() const { return hints_.get(); }

  [[nodiscard]] Cell get(Address address) {
    const Page* page = hints_[hint_of(address)] != 0 ? find(address) : nullptr;
    return page != nullptr ? (*page)[address % page_size] : Cell{};
  }

  template <std::size_t Size>
  void read(Address start, std::array<Cell, Size>& cells) {
    if (!in_one_page(start, Size)) [[unlikely]] {
      read_across_pages(start, cells);
    } else if (const Page* page = find(start)) {
      std::memcpy(cells.data(), &(*page)[start % page_size], sizeof cells);
    } else {
      cells = {};
    }
  }

  [[nodiscard]] bool any_symbolic(Address start, std::uint64_t size);

  // Sets the bytes' cells to `cell_at(0)`, `cell_at(1)` and so on.
  void write(Address start, std::uint64_t size, auto cell_at) {
    Page* const page = in_one_page(start, size) ? find(start) : nullptr;
    if (page == nullptr) [[unlikely]] {
      for (unsigned done = 0; done < size;) {
        for (Cell& cell : writable(start + done, size - done)) cell = cell_at(done++);
      }
      return;
    }
    Cell* const cells = &(*page)[start % page_size];
    for (unsigned index = 0; index < size; ++index) cells[index] = cell_at(index);
    raise_hints(start, size);
  }

  // Sets the bytes' cells to `first`, `first + 1` and so on.
  void set(Address start, std::uint64_t size, Cell first) {
    write(start, size, [first](unsigned index) { return first + index; });
  }

  void clear(Address start, std::uint64_t size) {
    if (!in_one_page(start, size)) return clear_across_pages(start, size);
    if (Page* page = find(start)) std::fill_n(&(*page)[start % page_size], size, Cell{});
  }

  // The ranges may overlap.
  void copy(Address to, Address from, std::uint64_t size);
  void clear();

 private:
  using Page = std::array<Cell, page_size>;

  static constexpr Address line_size = 1 << trace_line_bits;

  struct Recent {
    Address start = 1;  // No page starts at 1.
    Page* page = nullptr;
  };

  static std::size_t hint_of(Address address) {
    return (address >> trace_line_bits) % trace_hint_count;
  }

  static bool in_one_page(Address start, std::uint64_t size) {
    return size <= page_size - start % page_size;
  }

  // An access that starts in the line before may reach these bytes too.
  void raise_hints(Address start, std::uint64_t size) {
    std::uint8_t* const hints = hints_.get();
    for (std::uint64_t done = 0; done < size + line_size - 1; done += line_size) {
      hints[hint_of(start - (line_size - 1) + done)] = 1;
    }
    hints[hint_of(start + size - 1)] = 1;
  }

  void read_across_pages(Address start, std::span<Cell> cells);
  void clear_across_pages(Address start, std::uint64_t size);

  // Null if nothing there has been symbolic.
  Page* find(Address address) {
    Recent& recent = recent_[address / page_size % recent_.size()];
    if (recent.start != page_floor(address)) [[unlikely]] {
      recent = look_up(page_floor(address));
    }
    return recent.page;
  }
  [[nodiscard]] Recent look_up(Address start) const;
  Page* add_page(Address start);

  // The cells of as much of the range as lies in its first page, ready to be made symbolic.
  std::span<Cell> writable(Address start, std::uint64_t size);
  // Calls visit(address, cells) for the parts of the range that have pages, in no order.
  void each_part(Address start, std::uint64_t size, auto visit);

  struct Free {
    void operator()(void* memory) const { std::free(memory); }
  };

  std::unique_ptr<std::uint8_t[], Free> hints_;
  std::unordered_map<Address, std::unique_ptr<Page>> pages_;
  std::vector<std::unique_ptr<Page>> spare_;
  std::array<Recent, 256> recent_;
  std::vector<std::pair<Address, Cell>> in_transit_;
};

}  // namespace braid::runtime::tracer
