#include <braid/stages/detail/grammar/tree_corpus.hpp>

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>
#include <braid/stages/detail/grammar/reader.hpp>

namespace braid::grammar {
namespace {

constexpr std::size_t most_minimising_runs = 48;

Grammar load_with_warnings(const std::string& source, const Session& session) {
  std::vector<std::string> warnings;
  Grammar grammar = load_grammar(source, warnings);
  for (const std::string& warning : warnings) {
    session.notice(fmt::format("warning: --grammar {}: {}", quoted(source), warning));
  }
  return grammar;
}

std::vector<EdgeHit> take_firsts(Coverage coverage, SeenBuckets& seen) {
  std::vector<EdgeHit> firsts;
  std::ranges::copy_if(coverage, std::back_inserter(firsts),
                       [&](EdgeHit hit) { return !seen.contains(hit); });
  seen.insert(firsts);
  return firsts;
}

bool includes_all(Coverage coverage, Coverage wanted) {
  return std::ranges::all_of(wanted, [&](EdgeHit hit) {
    const auto found =
        std::ranges::partition_point(coverage, [&](EdgeHit each) { return each.edge < hit.edge; });
    return found != coverage.end() && *found == hit;
  });
}

}  // namespace

bool Firsts::are_in(Coverage other_edges, Coverage other_features) const {
  return includes_all(other_edges, edges) && includes_all(other_features, features);
}

TreeCorpus::TreeCorpus(const std::string& source, const Session& session)
    : mutator_(load_with_warnings(source, session)), max_size_(session.settings.target.max_len) {
  constexpr int attempts = 256;
  const Grammar& grammar = mutator_.grammar();
  Random random(0);
  for (std::size_t spare = 0; spare < attempts; ++spare) {
    if (unparse(grammar, generate(grammar, grammar.start(), spare / 4, random), max_size_)) return;
  }
  throw UsageError(
      fmt::format("--grammar {}: the texts of {} are longer than --max-len {}; raise that",
                  quoted(source), quoted(grammar.of(grammar.start()).name), max_size_));
}

void TreeCorpus::add_find(EntryId id, Tree tree, Coverage edges, Coverage features) {
  members_[id] = {std::move(tree),
                  Firsts{take_firsts(edges, seen_edges_), take_firsts(features, seen_features_)}};
  ids_.push_back(id);
}

bool TreeCorpus::add_stored(EntryId id, const StoredTree& stored, Random& random) {
  std::optional<Tree> tree = tree_of(mutator_.grammar(), stored.keys);
  if (!tree) return false;
  mutator_.learn(*tree, random);
  members_[id] = {std::move(*tree)};
  ids_.push_back(id);
  return true;
}

StoredTree TreeCorpus::stored_form(EntryId id) const {
  return {keys_of(mutator_.grammar(), members_.at(id).tree)};
}

// Of two others the later is taken, since it has had fewer turns.
std::optional<EntryId> TreeCorpus::choose(EntryId scheduled, Random& random) const {
  if (has(scheduled)) return scheduled;
  if (ids_.empty()) return std::nullopt;
  return std::max(random.pick(ids_), random.pick(ids_));
}

std::optional<Bytes> TreeCorpus::minimise(
    EntryId id, Random& random, const std::function<bool(const Bytes&, const Firsts&)>& passes) {
  Member& member = members_.at(id);
  const std::optional<Firsts> firsts = std::exchange(member.firsts, std::nullopt);
  if (!firsts) return std::nullopt;
  std::optional<Bytes> smallest;
  // An entry with no firsts was kept by another feedback, for a reason that is not known here.
  if (!firsts->edges.empty() || !firsts->features.empty()) {
    member.tree = mutator_.minimise(member.tree, most_minimising_runs, [&](const Tree& candidate) {
      std::optional<Bytes> text = unparse(mutator_.grammar(), candidate, max_size_);
      if (!text || text->empty() || !passes(*text, *firsts)) return false;
      smallest = std::move(text);
      return true;
    });
  }
  mutator_.learn(member.tree, random);
  return smallest;
}

std::optional<Mutant> TreeCorpus::mutant_of(std::optional<EntryId> parent, Random& random) {
  Tree tree =
      parent ? mutator_.mutate(members_.at(*parent).tree, random) : mutator_.generate(random);
  std::optional<Bytes> text = unparse(mutator_.grammar(), tree, max_size_);
  if (!text) return std::nullopt;
  const std::uint64_t hash = content_hash(*text);
  if (std::exchange(recent_texts_[hash % recent_texts_.size()], hash) == hash) return std::nullopt;
  return Mutant{std::move(tree), std::move(*text)};
}

}  // namespace braid::grammar
