// For each byte of memory, which byte of which expression it holds. Addresses are the host's, so
// the vector registers in a CPU's state are covered too. Clearing it costs what a run has touched.
#pragma once

#include <memory>
#include <unordered_map>
#include <utility>
#include <vector>

#include <braid/executors/qemu/runtime/bridge/tracer.h>
#include <braid/executors/qemu/runtime/guest.hpp>
#include <braid/observers/trace_format.hpp>

namespace braid::runtime::tracer {

// Concrete, a byte of the input, or a byte of a record. The input's bytes need no records until
// they are used, so reading or copying a large file is cheap. A value's next byte is the next cell.
class Cell {
 public:
  Cell() = default;
  static Cell of_input(std::uint32_t offset) { return Cell(input_flag | offset); }
  static Cell of_node(trace::NodeId id) { return Cell(id << 3); }

  [[nodiscard]] bool symbolic() const { return bits_ != 0; }
  [[nodiscard]] bool is_input() const { return (bits_ & input_flag) != 0; }
  [[nodiscard]] std::uint32_t offset() const { return bits_ & ~input_flag; }
  [[nodiscard]] trace::NodeId node() const { return bits_ >> 3; }
  [[nodiscard]] unsigned byte() const { return bits_ & 7; }

  Cell operator+(unsigned bytes) const { return Cell(bits_ + bytes); }
  bool operator==(const Cell&) const = default;

 private:
  static constexpr std::uint32_t input_flag = 1U << 31;

  explicit Cell(std::uint32_t bits) : bits_(bits) {}

  std::uint32_t bits_ = 0;
};

class ShadowMemory {
 public:
  ShadowMemory();

  // See bridge/tracer.h. They stay where they are.
  [[nodiscard]] const std::uint8_t* hints() const { return hints_.get(); }

  [[nodiscard]] Cell get(Address address) {
    const Page* page = hints_[hint_of(address)] != 0 ? find(address) : nullptr;
    return page != nullptr ? (*page)[address % page_size] : Cell{};
  }

  // The cells of the eight bytes from there.
  [[nodiscard]] std::array<Cell, 8> word(Address start) {
    std::array<Cell, 8> cells;
    if (start % page_size > page_size - cells.size()) [[unlikely]] {
      for (Cell& cell : cells) cell = get(start++);
    } else if (const Page* page = find(start)) {
      std::memcpy(cells.data(), &(*page)[start % page_size], sizeof cells);
    }
    return cells;
  }

  [[nodiscard]] bool any_symbolic(Address start, std::uint64_t size);

  // Gives the bytes `first` and the cells that follow it.
  void set(Address start, std::uint64_t size, Cell first);
  void clear(Address start, std::uint64_t size);
  // The ranges may overlap.
  void copy(Address to, Address from, std::uint64_t size);
  void clear();

 private:
  using Page = std::array<Cell, page_size>;

  struct Recent {
    Address start = 1;  // No page's.
    Page* page = nullptr;
  };

  static std::size_t hint_of(Address address) {
    return (address >> trace_line_bits) % trace_hint_count;
  }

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
