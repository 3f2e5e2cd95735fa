// Solves comparisons with the size of the input, or of a part of it: what is left, what a read has
// returned, how long a string is. It resizes the input a little, and sees which operands follow.
#pragma once

#include <cstdint>
#include <span>

#include <braid/stages/detail/operands/patch.hpp>
#include <braid/stages/detail/operands/runner.hpp>

namespace braid::operands {

struct SizeLimits {
  std::size_t fixed = 0;  // Bytes at the start that must stay where they are.
  std::size_t largest = 0;
};

// Submits inputs of the sizes that comparisons ask for, and updates any field that states the size.
// If one of `patches` changes a likely length field, tries it again on an input of that length.
void fit_lengths(ByteView plain, Traced coloured, std::span<const Patch> patches, SizeLimits limits,
                 const Runner& runner);

}  // namespace braid::operands
