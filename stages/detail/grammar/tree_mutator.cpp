#include <braid/stages/detail/grammar/tree_mutator.hpp>

#include <algorithm>
#include <array>

namespace braid::grammar {
namespace {

// A new tree has up to 2^9 spare nodes, and a new subtree up to 2^6.
constexpr std::size_t tree_scales = 9;
constexpr std::size_t subtree_scales = 6;
constexpr std::size_t most_stacked = 4;
constexpr std::size_t repetition_scales = 8;

constexpr std::size_t largest_fragment = 128;
constexpr std::size_t fragments_per_nonterminal = 4096;

// Small numbers are the likeliest.
std::size_t up_to_scale(std::size_t scales, Random& random) {
  return random.between(0, std::size_t{2} << random.below(scales));
}

std::uint64_t hash_of(Subtree tree) {
  return content_hash({reinterpret_cast<const std::uint8_t*>(tree.data()), tree.size_bytes()});
}

void append(Tree& tree, Subtree more) { tree.insert(tree.end(), more.begin(), more.end()); }

}  // namespace

TreeMutator::TreeMutator(Grammar rules)
    : grammar_(std::move(rules)), fragments_(grammar_.nonterminal_count()) {}

Tree TreeMutator::generate(Random& random) const {
  return grammar::generate(grammar_, grammar_.start(), up_to_scale(tree_scales, random), random);
}

Tree TreeMutator::mutate(Tree tree, Random& random) const {
  using Self = TreeMutator;
  static constexpr std::array mutations = {&Self::regenerate,
                                           &Self::regenerate,
                                           &Self::regenerate,
                                           &Self::splice,
                                           &Self::splice,
                                           &Self::splice,
                                           &Self::splice,
                                           &Self::change_rule,
                                           &Self::change_rule,
                                           &Self::wrap,
                                           &Self::wrap,
                                           &Self::wrap,
                                           &Self::repeat_recursion,
                                           &Self::remove_recursion};
  for (std::size_t left = random.between(1, most_stacked); left > 0; --left) {
    const std::size_t node = choose_node(tree, random);
    const Tree subtree = (this->*random.pick(mutations))(subtree_at(grammar_, tree, node), random);
    if (tree.size() + subtree.size() > 2 * Grammar::largest_tree) continue;
    tree = with_subtree(grammar_, tree, node, subtree);
  }
  return tree;
}

// Nothing can come of a leaf that is its nonterminal's only rule.
std::size_t TreeMutator::choose_node(Subtree tree, Random& random) const {
  constexpr int most_tries = 4;
  std::size_t node = 0;
  for (int tries = 0; tries < most_tries; ++tries) {
    node = random.below(tree.size());
    if (grammar_.of(head_of(tree[node])).rules.size() > 1) break;
  }
  return node;
}

Tree TreeMutator::regenerate(Subtree old, Random& random) const {
  return grammar::generate(grammar_, head_of(old.front()), up_to_scale(subtree_scales, random),
                           random);
}

Tree TreeMutator::splice(Subtree old, Random& random) const {
  const std::vector<Tree>& known = fragments_[head_of(old.front())];
  return known.empty() ? regenerate(old, random) : random.pick(known);
}

Tree TreeMutator::any_subtree(Nonterminal root, Random& random) const {
  if (!fragments_[root].empty() && random.one_in(2)) return random.pick(fragments_[root]);
  return grammar::generate(grammar_, root, up_to_scale(subtree_scales, random), random);
}

// The new rule keeps those of the old one's children that it has a place for.
Tree TreeMutator::change_rule(Subtree old, Random& random) const {
  std::vector<Subtree> children;
  for (std::size_t at = 1; at < old.size(); at += children.back().size()) {
    children.push_back(subtree_at(grammar_, old, at));
  }
  Tree tree = {random.pick(grammar_.of(head_of(old.front())).rules)};
  if (grammar_.rule(tree.front()).least_size > Grammar::largest_tree)
    return regenerate(old, random);
  for (const Nonterminal child : grammar_.rule(tree.front()).children) {
    const auto kept =
        std::ranges::find(children, child, [this](Subtree each) { return head_of(each.front()); });
    if (kept == children.end()) {
      append(tree, any_subtree(child, random));
    } else {
      append(tree, *kept);
      children.erase(kept);
    }
  }
  return tree;
}

// Puts the subtree inside another of its kind. In a list, that inserts items.
Tree TreeMutator::wrap(Subtree old, Random& random) const {
  Tree outer = any_subtree(head_of(old.front()), random);
  const std::vector<std::size_t> places = recursions_in(outer);
  return places.empty() ? outer : with_subtree(grammar_, outer, random.pick(places), old);
}

Tree TreeMutator::repeat_recursion(Subtree old, Random& random) const {
  const std::vector<std::size_t> places = recursions_in(old);
  if (places.empty()) return regenerate(old, random);
  const std::size_t place = random.pick(places);
  const Subtree inner = subtree_at(grammar_, old, place);
  const std::size_t room = Grammar::largest_tree / 16 / (old.size() - inner.size());
  const std::size_t times = 2 + std::min(up_to_scale(repetition_scales, random), room);
  Tree tree;
  for (std::size_t count = 0; count < times; ++count) append(tree, old.first(place));
  append(tree, inner);
  for (std::size_t count = 0; count < times; ++count)
    append(tree, old.subspan(place + inner.size()));
  return tree;
}

Tree TreeMutator::remove_recursion(Subtree old, Random& random) const {
  const std::vector<std::size_t> places = recursions_in(old);
  if (places.empty()) return regenerate(old, random);
  const Subtree inner = subtree_at(grammar_, old, random.pick(places));
  return {inner.begin(), inner.end()};
}

std::vector<std::size_t> TreeMutator::recursions_in(Subtree tree) const {
  std::vector<std::size_t> places;
  for (std::size_t place = 1; place < tree.size(); ++place) {
    if (head_of(tree[place]) == head_of(tree.front())) places.push_back(place);
  }
  return places;
}

void TreeMutator::learn(Subtree tree, Random& random) {
  // Going backwards, the sizes of a node's children are on top of this stack.
  std::vector<std::size_t> sizes;
  for (std::size_t node = tree.size(); node-- > 0;) {
    std::size_t size = 1;
    for (std::size_t left = grammar_.rule(tree[node]).children.size(); left > 0; --left) {
      size += sizes.back();
      sizes.pop_back();
    }
    sizes.push_back(size);
    const Subtree fragment = tree.subspan(node, size);
    if (size > largest_fragment || !fragment_hashes_.insert(hash_of(fragment)).second) continue;
    std::vector<Tree>& known = fragments_[head_of(tree[node])];
    Tree& place =
        known.size() < fragments_per_nonterminal ? known.emplace_back() : random.pick(known);
    fragment_hashes_.erase(hash_of(place));
    place.assign(fragment.begin(), fragment.end());
  }
}

// From the root down, each subtree gives way to the smallest of its kind, or to one within itself.
Tree TreeMutator::minimise(Tree tree, std::size_t max_tests,
                           const std::function<bool(const Tree&)>& passes) const {
  Random random(0);
  const auto adopt = [&](std::size_t node, Subtree smaller) {
    if (max_tests == 0) return false;
    --max_tests;
    Tree candidate = with_subtree(grammar_, tree, node, smaller);
    if (!passes(candidate)) return false;
    tree = std::move(candidate);
    return true;
  };
  for (std::size_t node = 0; node < tree.size() && max_tests > 0;) {
    const Subtree old = subtree_at(grammar_, tree, node);
    const Nonterminal head = head_of(old.front());
    if (old.size() == grammar_.of(head).least_size) {
      node += old.size();
    } else if (!adopt(node, grammar::generate(grammar_, head, 0, random))) {
      // The middle one halves a long list.
      const std::vector<std::size_t> places = recursions_in(old);
      const auto hoist = [&](std::size_t index) {
        return adopt(node, subtree_at(grammar_, old, places[index]));
      };
      const bool has_shrunk =
          (places.size() > 3 && hoist(places.size() / 2)) || (!places.empty() && hoist(0));
      if (!has_shrunk) ++node;
    }
  }
  return tree;
}

}  // namespace braid::grammar
