// A fragment is the translation of one edge: code that counts the edge and its work, and then the
// block at which it arrives. So a block that has several predecessors is translated several times,
// and no jump has to take a detour by way of a counter.
#pragma once

#include <vector>

#include <braid/emulator/guest.hpp>
#include <braid/emulator/native/assembler.hpp>

namespace braid::runtime::native {

// How the guest comes to a block.
struct Transfer {
  enum class Kind : std::uint8_t { jump, call, indirect_jump, indirect_call, function_return };

  Kind kind = Kind::jump;
  std::uint8_t length = 0;  // Of the instruction at `from`.
  Address from = 0;         // Zero if the fragment need not know, so that it can be shared.
  Address to = 0;

  [[nodiscard]] bool is_direct() const { return kind == Kind::jump || kind == Kind::call; }
  [[nodiscard]] bool is_call() const { return kind == Kind::call || kind == Kind::indirect_call; }
  [[nodiscard]] Address return_address() const { return from + length; }

  // All as under TCG (bridge/translation.c and calling_convention.c).
  [[nodiscard]] bool burns_fuel() const { return !is_direct() || to < return_address(); }
  [[nodiscard]] bool may_enter_function() const {
    return kind == Kind::call ? runtime_covered_location(from) != 0
                              : kind == Kind::indirect_jump || kind == Kind::indirect_call;
  }
  [[nodiscard]] std::uint16_t* counter() const {
    const bool counts =
        from != 0 && kind != Kind::function_return && runtime_covered_location(from) != 0;
    return counts ? runtime_edge_counter(from, to) : nullptr;
  }
};

// A direct transfer, and the jumps that make it. It is translated when the first is taken.
struct Link {
  Transfer transfer;
  struct Module* module = nullptr;
  std::uint16_t* counter = nullptr;
  Code fragment = nullptr;
  Code stub = nullptr;  // What the jumps lead to until then.
  std::vector<Jump> waiting{};
};

// An instruction that jumps indirectly.
struct Site {
  Transfer transfer;   // But for its `to`.
  std::uint16_t salt;  // No two jumps or calls in a code space have the same. Returns have 0.
};

// The fragment of an indirect transfer. It starts by checking that the target is its own.
struct Pad {
  Code fragment = nullptr;
  Jump otherwise{};
  bool is_reported = false;
};

}  // namespace braid::runtime::native
