// Colourisation, from the RedQueen paper: makes as many bytes as possible random without changing
// the path, so that an operand which comes from the input is found in just one place.
#pragma once

#include <cstdint>
#include <functional>

#include <braid/base/bytes.hpp>
#include <braid/base/random.hpp>
#include <braid/stages/detail/change.hpp>

namespace braid::operands {

using detail::Stretch;

// Tries the largest parts of `whole` first, and calls `same_path` at most `max_runs` times. Letters
// and digits stay in their class, so that text still parses.
[[nodiscard]] Bytes colourise(Bytes input, Stretch whole, std::uint64_t max_runs, Random& random,
                              const std::function<bool(const Bytes&)>& same_path);

}  // namespace braid::operands
