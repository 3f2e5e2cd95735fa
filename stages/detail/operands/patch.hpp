// Edits that would make a comparison come out the other way, and how they are found.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <braid/base/bytes.hpp>
#include <braid/base/random.hpp>
#include <braid/base/records/comparison.hpp>
#include <braid/stages/frontier.hpp>

namespace braid::operands {

struct Patch {
  std::size_t offset = 0;
  std::size_t replaced = 0;  // How many bytes of the input `bytes` replace.
  Bytes bytes;
  bool is_token = false;  // The bytes are a constant of the target's, and worth remembering.
  Goal goal{};            // Set by `choose`.

  // Grows the input if the patch runs past its end.
  [[nodiscard]] Bytes applied_to(ByteView input) const;
};

// The patches that aim at one goal.
struct Proposal {
  Goal goal;
  std::vector<Patch> patches;
  // The operand is so common a value that it may be in the input by chance. Such attempts are
  // counted apart, or they would use up the goal before an entry lets the input reach it.
  bool is_guess = false;
};

struct Backoffs {
  Backoff usual;
  Backoff for_guesses = usual;
};

// Takes the proposals in random order, and returns the distinct patches of those that the frontier
// admits. Stops at about `count` patches.
[[nodiscard]] std::vector<Patch> choose(std::vector<Proposal> proposals, std::size_t count,
                                        Frontier& frontier, Backoffs backoffs, Random& random);

// For each patch that would overwrite the message's line ending, adds one that puts it back.
void keep_line_ending(std::vector<Proposal>& proposals, ByteView message);

// A view of an input and of the comparisons that its run made.
struct Traced {
  ByteView input;
  std::span<const Comparison> comparisons;
};

// Where an operand is in the input, in either byte order and perhaps narrower, proposes the other
// operand in its place. It must be there in both runs, which rules out most coincidences.
[[nodiscard]] std::vector<Proposal> integer_patches(Traced plain, Traced coloured);

// Proposes the extreme values of each such field, and those next to the other operand.
[[nodiscard]] std::vector<Proposal> extreme_patches(Traced plain, Traced coloured);

// As integer_patches, for what the arguments of a call point to, as strings and as blocks of
// memory.
[[nodiscard]] std::vector<Proposal> call_patches(ByteView input,
                                                 std::span<const CallOperands> calls);

}  // namespace braid::operands
