// The memory that holds translated code, and the data that it uses. It only ever grows.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <braid/emulator/guest.hpp>
#include <braid/emulator/native/assembler.hpp>

namespace braid::runtime::native {

class CodeBuffer {
 public:
  static constexpr std::size_t slots_per_table = 1 << 16;
  using Table = std::array<Code, slots_per_table>;

  // The guest's state at a host instruction that can fault. Nothing of the guest's instruction has
  // taken effect, but a register may be borrowed: its value is then in the Machine.
  struct Origin {
    Address pc;
    std::optional<Register> borrowed;
  };

  // Null unless it can lie within reach of the edges' counters and of the host's FS.
  [[nodiscard]] static std::unique_ptr<CodeBuffer> near(std::span<const std::uint16_t> counters);

  explicit CodeBuffer(Code start);

  [[nodiscard]] Machine& machine() const { return *reinterpret_cast<Machine*>(start_); }
  [[nodiscard]] Table& new_table();

  // There is still room for one more code space, and one more fragment.
  [[nodiscard]] bool is_almost_full() const;

  // Where translated code jumps in order to stop.
  [[nodiscard]] Code exit(Exit why) const { return exits_[static_cast<std::size_t>(why)]; }

  // Of the next instruction in `hot`, and of those that are copied straight after it.
  void note_origin(Origin origin);
  [[nodiscard]] std::optional<Origin> origin_of(const std::uint8_t* instruction) const;

  Assembler hot;
  Assembler cold;  // For what seldom runs, so that it stays out of the CPU's caches.

 private:
  struct Mark {
    Address pc;
    std::uint32_t offset;
    std::optional<Register> borrowed;
  };

  Code start_;
  Table* next_table_;
  std::array<Code, static_cast<std::size_t>(Exit::declined) + 1> exits_{};
  std::vector<Mark> marks_;  // In ascending order of their offsets.
};

}  // namespace braid::runtime::native
