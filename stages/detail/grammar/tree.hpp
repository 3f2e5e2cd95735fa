// A derivation tree, as the list of its rules in pre-order. A subtree is then a stretch of that
// list, and no function here needs recursion, however deep a tree is.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include <braid/base/random.hpp>
#include <braid/stages/detail/grammar/grammar.hpp>

namespace braid::grammar {

using Tree = std::vector<RuleId>;
using Subtree = std::span<const RuleId>;

// The subtree whose root is at this position.
[[nodiscard]] Subtree subtree_at(const Grammar& grammar, Subtree tree, std::size_t root);

// The tree with another subtree at this position.
[[nodiscard]] Tree with_subtree(const Grammar& grammar, Subtree tree, std::size_t root,
                                Subtree other);

// Nothing if the text would be longer than `max_size`.
[[nodiscard]] std::optional<Bytes> unparse(const Grammar& grammar, Subtree tree,
                                           std::size_t max_size);

// A random tree with at most `spare` nodes more than the smallest has.
[[nodiscard]] Tree generate(const Grammar& grammar, Nonterminal root, std::size_t spare,
                            Random& random);

[[nodiscard]] std::vector<std::uint64_t> keys_of(const Grammar& grammar, Subtree tree);

// Nothing unless the keys make a whole tree of this grammar.
[[nodiscard]] std::optional<Tree> tree_of(const Grammar& grammar,
                                          std::span<const std::uint64_t> keys);

}  // namespace braid::grammar
