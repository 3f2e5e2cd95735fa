#include <braid/stages/detail/grammar/grammar.hpp>

#include <algorithm>
#include <queue>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/random.hpp>
#include <braid/base/text.hpp>

namespace braid::grammar {

Grammar::Grammar(const std::vector<std::string>& names, std::vector<Rule> rules, Nonterminal start)
    : rules_(std::move(rules)), start_(start) {
  nonterminals_.reserve(names.size());
  for (const std::string& name : names) nonterminals_.push_back({name});
  for (RuleId id = 0; id < rules_.size(); ++id) nonterminals_[rules_[id].head].rules.push_back(id);
  find_least_sizes();
  check_sizes();
  for (Alternatives& each : nonterminals_) {
    std::ranges::stable_sort(each.rules, {}, [this](RuleId id) { return rules_[id].least_size; });
  }
  make_keys();
}

// Knuth's generalisation of Dijkstra's algorithm: a rule is ready once all its children are.
void Grammar::find_least_sizes() {
  using Ready = std::pair<std::size_t, RuleId>;
  std::priority_queue<Ready, std::vector<Ready>, std::greater<>> ready;
  std::vector<std::vector<RuleId>> users(nonterminals_.size());
  std::vector<std::size_t> waiting_for(rules_.size());
  for (RuleId id = 0; id < rules_.size(); ++id) {
    rules_[id].least_size = 1;
    waiting_for[id] = rules_[id].children.size();
    for (const Nonterminal child : rules_[id].children) users[child].push_back(id);
    if (waiting_for[id] == 0) ready.emplace(1, id);
  }
  while (!ready.empty()) {
    const auto [size, id] = ready.top();
    ready.pop();
    const Nonterminal head = rules_[id].head;
    if (nonterminals_[head].least_size != 0) continue;
    nonterminals_[head].least_size = size;
    for (const RuleId user : users[head]) {
      std::size_t& least = rules_[user].least_size;
      least = std::min(least + size, largest_tree + 1);
      if (--waiting_for[user] == 0) ready.emplace(least, user);
    }
  }
}

void Grammar::check_sizes() const {
  const auto is_endless = [this](Nonterminal each) { return nonterminals_[each].least_size == 0; };
  for (Nonterminal each = 0; each < nonterminals_.size(); ++each) {
    if (!is_endless(each)) continue;
    // Others may be endless only because they lead to it, so this goes on to the cycle.
    for (std::size_t step = 0; step < nonterminals_.size() && !of(each).rules.empty(); ++step) {
      each = *std::ranges::find_if(rule(of(each).rules.front()).children, is_endless);
    }
    throw UsageError(fmt::format(
        of(each).rules.empty()
            ? fmt::runtime("{} has no rule; give it one")
            : fmt::runtime("{} never ends; give it a rule that does not lead back to it"),
        quoted(of(each).name)));
  }
  if (of(start_).least_size <= largest_tree) return;
  throw UsageError(
      fmt::format("even the smallest tree of {} has over {} nodes; give it a shorter rule",
                  quoted(of(start_).name), with_commas(largest_tree)));
}

void Grammar::make_keys() {
  const auto hash = [](const std::string& text) { return content_hash(view_of(text)); };
  for (const Rule& each : rules_) {
    std::uint64_t key = hash(of(each.head).name);
    for (const Nonterminal child : each.children) key = mix(key, hash(of(child).name));
    for (const std::string& text : each.texts) key = mix(key, hash(text));
    by_key_.emplace_back(key, keys_.size());
    keys_.push_back(key);
  }
  std::ranges::sort(by_key_);
}

std::optional<RuleId> Grammar::rule_with(std::uint64_t key) const {
  const auto found = std::ranges::lower_bound(by_key_, std::pair(key, RuleId{0}));
  return found != by_key_.end() && found->first == key ? std::optional(found->second)
                                                       : std::nullopt;
}

}  // namespace braid::grammar
