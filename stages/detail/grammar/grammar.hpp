// A context-free grammar. A rule is one alternative of a nonterminal, and a tree's size is its
// number of rules.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <braid/base/bytes.hpp>

namespace braid::grammar {

using Nonterminal = std::uint32_t;
using RuleId = std::uint32_t;

// Its text is texts[0], children[0], texts[1], and so on.
struct Rule {
  Nonterminal head = 0;
  std::vector<Nonterminal> children{};
  std::vector<std::string> texts = std::vector<std::string>(1);
  std::size_t least_size = 0;  // Of a tree that starts with it.
};

struct Alternatives {
  std::string name;
  std::vector<RuleId> rules{};  // In ascending order of least size.
  std::size_t least_size = 0;
};

class Grammar {
 public:
  static constexpr std::size_t largest_tree = 1 << 16;

  // Throws UsageError, naming the nonterminal, if one has no finite tree or only huge ones.
  Grammar(const std::vector<std::string>& names, std::vector<Rule> rules, Nonterminal start);

  [[nodiscard]] Nonterminal start() const { return start_; }
  [[nodiscard]] const Rule& rule(RuleId id) const { return rules_[id]; }
  [[nodiscard]] const Alternatives& of(Nonterminal head) const { return nonterminals_[head]; }
  [[nodiscard]] std::size_t nonterminal_count() const { return nonterminals_.size(); }

  // A rule's key is a hash of what it says. Stored trees are made of keys, so that they stay valid
  // when other rules are added or removed.
  [[nodiscard]] std::uint64_t key_of(RuleId id) const { return keys_[id]; }
  [[nodiscard]] std::optional<RuleId> rule_with(std::uint64_t key) const;

 private:
  void find_least_sizes();
  void check_sizes() const;
  void make_keys();

  std::vector<Rule> rules_;
  std::vector<Alternatives> nonterminals_;
  Nonterminal start_;
  std::vector<std::uint64_t> keys_;
  std::vector<std::pair<std::uint64_t, RuleId>> by_key_;
};

}  // namespace braid::grammar
