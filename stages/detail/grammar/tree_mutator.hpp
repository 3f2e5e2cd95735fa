// The mutations and the minimisation of "NAUTILUS: Fishing for Deep Bugs with Grammars" (Aschermann
// and others, NDSS 2019). Each leaves a tree of the grammar.
#pragma once

#include <functional>
#include <unordered_set>
#include <vector>

#include <braid/stages/detail/grammar/tree.hpp>

namespace braid::grammar {

class TreeMutator {
 public:
  explicit TreeMutator(Grammar rules);

  [[nodiscard]] const Grammar& grammar() const { return grammar_; }

  [[nodiscard]] Tree generate(Random& random) const;
  [[nodiscard]] Tree mutate(Tree tree, Random& random) const;

  // Keeps the tree's subtrees, for splicing into others.
  void learn(Subtree tree, Random& random);

  // Shrinks the tree while it passes the test, which is called up to `max_tests` times.
  [[nodiscard]] Tree minimise(Tree tree, std::size_t max_tests,
                              const std::function<bool(const Tree&)>& passes) const;

 private:
  // Each of these makes a subtree to take the place of `old`.
  [[nodiscard]] Tree regenerate(Subtree old, Random& random) const;
  [[nodiscard]] Tree splice(Subtree old, Random& random) const;
  [[nodiscard]] Tree change_rule(Subtree old, Random& random) const;
  [[nodiscard]] Tree wrap(Subtree old, Random& random) const;
  [[nodiscard]] Tree repeat_recursion(Subtree old, Random& random) const;
  [[nodiscard]] Tree remove_recursion(Subtree old, Random& random) const;

  [[nodiscard]] Nonterminal head_of(RuleId id) const { return grammar_.rule(id).head; }
  [[nodiscard]] Tree any_subtree(Nonterminal root, Random& random) const;
  [[nodiscard]] std::size_t choose_node(Subtree tree, Random& random) const;
  // The positions below the root at which its own nonterminal comes again.
  [[nodiscard]] std::vector<std::size_t> recursions_in(Subtree tree) const;

  Grammar grammar_;
  std::vector<std::vector<Tree>> fragments_;  // By nonterminal.
  std::unordered_set<std::uint64_t> fragment_hashes_;
};

}  // namespace braid::grammar
