// Mutants of a dead end that may keep its new code and lose its failure.
#pragma once

#include <braid/base/bytes.hpp>
#include <braid/base/random.hpp>
#include <braid/framework/tokens.hpp>

namespace braid::detail {

// It undoes a part of the change from `parent`, makes what follows that change small, cuts it off,
// or mutates at random.
[[nodiscard]] Bytes detour(const Bytes& dead_end, ByteView parent, std::size_t max_size,
                           Random& random, const Tokens& tokens);

}  // namespace braid::detail
