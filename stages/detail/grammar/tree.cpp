#include <braid/stages/detail/grammar/tree.hpp>

#include <algorithm>
#include <utility>

namespace braid::grammar {

Subtree subtree_at(const Grammar& grammar, Subtree tree, std::size_t root) {
  std::size_t end = root;
  for (std::size_t open = 1; open > 0; ++end) open += grammar.rule(tree[end]).children.size() - 1;
  return tree.subspan(root, end - root);
}

Tree with_subtree(const Grammar& grammar, Subtree tree, std::size_t root, Subtree other) {
  const Subtree rest = tree.subspan(root + subtree_at(grammar, tree, root).size());
  Tree changed;
  changed.reserve(root + other.size() + rest.size());
  for (const Subtree part : {tree.first(root), other, rest}) {
    changed.insert(changed.end(), part.begin(), part.end());
  }
  return changed;
}

std::optional<Bytes> unparse(const Grammar& grammar, Subtree tree, std::size_t max_size) {
  Bytes text;
  std::vector<std::span<const std::string>> open;  // The texts that each unfinished rule has left.
  for (const RuleId id : tree) {
    open.emplace_back(grammar.rule(id).texts);
    // A rule that has written its last text lets its parent write the next.
    do {
      const std::string& next = open.back().front();
      if (text.size() + next.size() > max_size) return std::nullopt;
      text.insert(text.end(), next.begin(), next.end());
      open.back() = open.back().subspan(1);
      if (!open.back().empty()) break;
      open.pop_back();
    } while (!open.empty());
  }
  return text;
}

// As in Nautilus, each rule that fits is as likely as the others. A rule's children get random
// shares of the spare nodes, and what one leaves goes to the next.
Tree generate(const Grammar& grammar, Nonterminal root, std::size_t spare, Random& random) {
  Tree tree;
  std::vector<std::pair<Nonterminal, std::size_t>> pending = {{root, spare}};
  std::vector<std::size_t> cuts;
  for (std::size_t left = 0; !pending.empty();) {
    const Alternatives& choices = grammar.of(pending.back().first);
    left += pending.back().second;
    pending.pop_back();
    const auto fits = [&](RuleId id) {
      return grammar.rule(id).least_size <= choices.least_size + left;
    };
    const RuleId id = random.pick(
        std::span(choices.rules.begin(), std::ranges::partition_point(choices.rules, fits)));
    const Rule& rule = grammar.rule(id);
    tree.push_back(id);
    left -= rule.least_size - choices.least_size;
    if (rule.children.empty()) continue;

    cuts.assign(1, 0);
    while (cuts.size() < rule.children.size()) cuts.push_back(random.between(0, left));
    cuts.push_back(std::exchange(left, 0));
    std::ranges::sort(cuts);
    for (std::size_t child = rule.children.size(); child-- > 0;) {
      pending.emplace_back(rule.children[child], cuts[child + 1] - cuts[child]);
    }
  }
  return tree;
}

std::vector<std::uint64_t> keys_of(const Grammar& grammar, Subtree tree) {
  std::vector<std::uint64_t> keys;
  keys.reserve(tree.size());
  for (const RuleId id : tree) keys.push_back(grammar.key_of(id));
  return keys;
}

std::optional<Tree> tree_of(const Grammar& grammar, std::span<const std::uint64_t> keys) {
  Tree tree;
  std::vector<Nonterminal> expected = {grammar.start()};
  for (const std::uint64_t key : keys) {
    const std::optional<RuleId> id = grammar.rule_with(key);
    if (!id || expected.empty() || grammar.rule(*id).head != expected.back()) return std::nullopt;
    const std::vector<Nonterminal>& children = grammar.rule(*id).children;
    expected.pop_back();
    expected.insert(expected.end(), children.rbegin(), children.rend());
    tree.push_back(*id);
  }
  return expected.empty() ? std::optional(std::move(tree)) : std::nullopt;
}

}  // namespace braid::grammar
