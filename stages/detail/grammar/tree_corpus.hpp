// The entries that have a derivation tree, and all of GrammarStage that runs no input.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string_view>

#include <braid/base/archive.hpp>
#include <braid/base/records/coverage.hpp>
#include <braid/framework/entry.hpp>
#include <braid/framework/session.hpp>
#include <braid/stages/detail/grammar/tree_mutator.hpp>

namespace braid::grammar {

// An entry's section in `forms/`.
struct StoredTree {
  static constexpr std::string_view name = "tree";
  std::vector<std::uint64_t> keys;

  void persist(Archive& archive) { archive(keys); }
};

// What an entry was the first of these to reach. A smaller tree has to reach it too.
struct Firsts {
  std::vector<EdgeHit> edges;
  std::vector<EdgeHit> features;

  [[nodiscard]] bool are_in(Coverage other_edges, Coverage other_features) const;
};

struct Mutant {
  Tree tree;
  Bytes text;
};

class TreeCorpus {
 public:
  // Throws UsageError.
  TreeCorpus(const std::string& source, const Session& session);

  void add_find(EntryId id, Tree tree, Coverage edges, Coverage features);
  // Returns false if the tree has a rule that the grammar now lacks.
  bool add_stored(EntryId id, const StoredTree& stored, Random& random);
  [[nodiscard]] bool has(EntryId id) const { return members_.contains(id); }
  [[nodiscard]] StoredTree stored_form(EntryId id) const;

  // The entry itself if it has a tree, or else another. Nothing if none has.
  [[nodiscard]] std::optional<EntryId> choose(EntryId scheduled, Random& random) const;

  // Once for each find. `passes` runs a text. Returns the smaller text, if there is one.
  [[nodiscard]] std::optional<Bytes> minimise(
      EntryId id, Random& random, const std::function<bool(const Bytes&, const Firsts&)>& passes);

  // Without a parent it is a new tree. Nothing if its text does not fit, or has lately been made.
  [[nodiscard]] std::optional<Mutant> mutant_of(std::optional<EntryId> parent, Random& random);

 private:
  struct Member {
    Tree tree;
    std::optional<Firsts> firsts{};  // Until it has been minimised.
  };

  TreeMutator mutator_;
  std::size_t max_size_;
  std::map<EntryId, Member> members_;
  std::vector<EntryId> ids_;
  SeenBuckets seen_edges_;
  SeenBuckets seen_features_;
  std::vector<std::uint64_t> recent_texts_ = std::vector<std::uint64_t>(1 << 16);  // By their hash.
};

}  // namespace braid::grammar
