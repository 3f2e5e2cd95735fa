// Input-to-state for operands that the target has parsed from text, by whatever means.
#pragma once

#include <optional>
#include <vector>

#include <braid/base/random.hpp>
#include <braid/stages/detail/operands/alignment.hpp>
#include <braid/stages/detail/operands/patch.hpp>
#include <braid/stages/detail/operands/runner.hpp>

namespace braid::operands {

// Where `text` spells an operand, proposes the other operand in its place. A short numeral must
// also account for the operand's change in `other`, a run on much the same path.
[[nodiscard]] std::vector<Proposal> number_patches(Traced text, Traced other);

// Reveals where a target expects numbers, by writing digits over the bytes that colourisation
// changed. Returns a run for each layout of the digits, with the separators that the target wants.
[[nodiscard]] std::vector<Logged> fill_with_digits(ByteView plain, ByteView coloured,
                                                   const Runner& runner, Random& random);

// Text that a format of scanf accepts, if the format reads a number.
[[nodiscard]] std::optional<Bytes> instance_of_format(std::string_view format);

}  // namespace braid::operands
