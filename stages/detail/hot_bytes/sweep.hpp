// Tries other values in some bytes, one byte at a time. A byte that selects among many cases soon
// shows it, and each find buys it more tries.
#pragma once

#include <span>

#include <braid/base/random.hpp>
#include <braid/stages/detail/hot_bytes/runner.hpp>

namespace braid::hot_bytes {

void sweep(const Bytes& input, std::span<const std::size_t> offsets, const Runner& run,
           Random& random);

}  // namespace braid::hot_bytes
