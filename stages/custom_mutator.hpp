// Runs the custom mutators of AFL++ that AFL_CUSTOM_MUTATOR_LIBRARY and AFL_PYTHON_MODULE name, and
// has them trim and post-process. It is switched off if there are none. The variables are read by
// `afl_dialect()`.
#pragma once

#include <cstdint>
#include <string_view>

#include <braid/framework/context.hpp>
#include <braid/framework/declarations.hpp>
#include <braid/stages/detail/custom/custom_mutators.hpp>

namespace braid {

class CustomMutatorStage {
 public:
  static constexpr std::string_view name = "custom-mutator";
  using Input = Bytes;
  using Shared = Types<CustomMutators>;

  void declare(Declarations& declarations) { declarations_ = &declarations; }
  static bool applies(const Settings& settings) { return CustomMutators::are_wanted(settings); }

  // Blind trimming could break what a mutator's own keeps whole.
  void prepare(const auto& context) {
    SlotState* const trim = declarations_->find("trim");
    may_trim_ = trim == nullptr || trim->enabled;
    if (trim != nullptr && shared<CustomMutators>(context).any_trims()) trim->enabled = false;
  }

  void run(auto& context) {
    const auto mutators = shared<CustomMutators>(context).all();
    announce_entries(context);
    const std::uint64_t share = context.budget() / mutators.size() + 1;
    const std::string file = context.file_of(context.entry().id);
    for (const custom::Mutator& mutator : mutators) {
      if (mutator.queue_get && (file.empty() || !mutator.queue_get(file))) continue;
      if (mutator.trims() && may_trim_ && context.claim_once()) trim(mutator, context);
      if (mutator.fuzz) fuzz(mutator, share, context);
    }
  }

 private:
  // Trimming stops here even if a mutator never says that it has finished.
  static constexpr int most_trimming_steps = 4096;

  void announce_entries(auto& context) {
    for (; announced_ < context.corpus().size(); ++announced_) {
      const EntryInfo& entry = context.corpus().infos()[announced_];
      for (const custom::Mutator& mutator : shared<CustomMutators>(context).all()) {
        if (!mutator.queue_new_entry || entry.transient()) continue;
        mutator.queue_new_entry(context.file_of(entry.id),
                                entry.parent ? context.file_of(*entry.parent) : "");
      }
    }
  }

  static void trim(const custom::Mutator& mutator, auto& context) {
    const auto whole = context.evaluate(context.input());
    if (whole.outcome != Outcome::exit) return;
    const std::uint64_t path = whole.path();
    Bytes best = context.input();
    const std::int32_t steps = mutator.init_trim(best);
    for (int step = 0, tries = 0; step >= 0 && step < steps && tries < most_trimming_steps;
         ++tries) {
      Bytes candidate = mutator.trim();
      bool is_same = false;
      if (!candidate.empty() && candidate.size() <= context.input().size()) {
        const auto run = context.evaluate(candidate);
        is_same = run.outcome == Outcome::exit && run.code == whole.code && run.path() == path;
      }
      if (is_same) best = std::move(candidate);
      step = mutator.post_trim(is_same);
    }
    if (best != context.input()) context.replace_input(std::move(best));
  }

  void fuzz(const custom::Mutator& mutator, std::uint64_t share, auto& context) {
    const std::uint64_t count = mutator.fuzz_count ? mutator.fuzz_count(context.input()) : share;
    // A mutator that hears of entries or runs takes the last input that it made to be theirs.
    const bool wants_order = mutator.queue_new_entry || mutator.post_run;
    for (std::uint64_t done = 0; done < count; ++done) {
      const EntryId other = context.random().pick(context.corpus().infos()).id;
      Bytes mutant =
          mutator.fuzz(context.input(), context.corpus().input(other), context.max_size());
      if (mutant.empty()) continue;
      if (!wants_order) {
        context.submit(std::move(mutant));
        continue;
      }
      context.evaluate(mutant);
      if (mutator.post_run) mutator.post_run();
      announce_entries(context);
    }
  }

  const Declarations* declarations_ = nullptr;
  EntryId announced_ = 0;
  bool may_trim_ = true;
};

}  // namespace braid
