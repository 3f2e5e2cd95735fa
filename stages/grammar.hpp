// Generates and mutates the derivation trees of a grammar, as Nautilus does. It is switched off
// unless it is given one, here or with --grammar (docs/guides/grammars.md).
//
// The corpus holds the texts, so the byte stages work on them too, and each tree is attached to its
// entry.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <braid/framework/context.hpp>
#include <braid/framework/declarations.hpp>
#include <braid/stages/detail/grammar/tree_corpus.hpp>

namespace braid {

class GrammarStage {
 public:
  static constexpr std::string_view name = "grammar";
  using Input = Bytes;

  explicit GrammarStage(std::string source = {}) : source_(std::move(source)) {}

  void declare(Declarations& declarations) {
    declarations.option({"--grammar", "FILE", "A grammar in JSON, or one of json, lua and sql"},
                        source_);
    declarations.counter("outdated_trees", outdated_);
  }
  [[nodiscard]] bool applies(const Settings& /*settings*/) const { return !source_.empty(); }
  void start(const Session& session) { trees_.emplace(source_, session); }

  void run(auto& context) {
    read_attached_trees(context);
    Random& random = context.random();
    const std::optional<EntryId> parent = trees_->choose(context.entry().id, random);
    if (parent) minimise(*parent, context);
    for (std::uint64_t left = std::max(context.budget(), fewest_mutants); left > 0; --left) {
      std::optional<grammar::Mutant> mutant =
          trees_->mutant_of(random.one_in(odds_of_a_new_tree) ? std::nullopt : parent, random);
      if (!mutant) continue;
      context.charge(work_per_node * mutant->tree.size());
      context.submit(std::move(mutant->text),
                     [this, &context, tree = std::move(mutant->tree)](const auto& run) {
                       if (run.is_durable) adopt(tree, run, context);
                     });
    }
    context.flush();
  }

 private:
  static constexpr std::size_t odds_of_a_new_tree = 8;
  static constexpr std::uint64_t fewest_mutants = 8;
  static constexpr Work work_per_node = 4;

  // Those of an earlier session, and of other instances.
  void read_attached_trees(auto& context) {
    for (; next_ < context.corpus().size(); ++next_) {
      if (trees_->has(next_) || context.corpus().infos()[next_].transient()) continue;
      const auto stored = attached<grammar::StoredTree>(context, next_);
      if (stored && !trees_->add_stored(next_, *stored, context.random())) ++outdated_;
    }
  }

  void adopt(const grammar::Tree& tree, const auto& run, auto& context) {
    trees_->add_find(*run.added, tree, run.coverage(), run.features);
    context.attach(*run.added, trees_->stored_form(*run.added));
  }

  void minimise(EntryId id, auto& context) {
    std::optional<Bytes> smaller = trees_->minimise(
        id, context.random(), [&](const Bytes& text, const grammar::Firsts& firsts) {
          const auto run = context.evaluate(text);
          return run.outcome == Outcome::exit && !run.added &&
                 firsts.are_in(run.coverage(), run.features);
        });
    if (!smaller || context.corpus().has_stored(content_hash(*smaller))) return;
    context.replace_input(id, std::move(*smaller));
    context.attach(id, trees_->stored_form(id));
  }

  std::string source_;
  std::optional<grammar::TreeCorpus> trees_;
  EntryId next_ = 0;
  std::uint64_t outdated_ = 0;
};

}  // namespace braid
