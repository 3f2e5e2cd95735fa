// The handshake between an AFL++ fork server and a fuzzer, in its old form (up to 4.10) and its new
// one (from 4.20).
#pragma once

#include <functional>
#include <span>
#include <vector>

#include <braid/base/bytes.hpp>

namespace braid::detail {

// What a fork server says of its program.
struct Offer {
  std::uint32_t map_size = 1 << 16;
  bool shared_input = false;  // It takes inputs from shared memory.
  std::vector<Bytes> tokens;
  bool is_new_form = false;
};

struct Wire {
  std::function<void(std::span<std::uint8_t>)> receive;  // Fills the span, or throws.
  std::function<void(std::uint32_t)> send;
};

// Accepts all that is offered. Throws UsageError if the server reports an error, or makes no sense.
[[nodiscard]] Offer shake_hands(const Wire& wire);

}  // namespace braid::detail
