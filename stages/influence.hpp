// Finds bytes that an operand depends on, by changing ever smaller stretches of the input.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include <braid/base/bytes.hpp>
#include <braid/base/random.hpp>

namespace braid::operands {

enum class Effect : std::uint8_t { none, changed, not_reached };

struct InfluenceSearch {
  std::size_t wanted = 1;  // How many bytes are enough.
  std::size_t max_runs = 0;
  // Returns the byte to write at this offset.
  std::function<std::uint8_t(std::size_t)> change;
  std::function<Effect(const Bytes&)> effect;  // Makes one run.
};

// Returns offsets of bytes that each change the operand on their own. An operand that depends on no
// byte takes one run to rule out, if the comparison is still reached.
[[nodiscard]] std::vector<std::size_t> influences(const Bytes& input, const InfluenceSearch& search,
                                                  Random& random);

}  // namespace braid::operands
