// Gets other stages past the checksums in an input, with no change to those stages:
//
//   MendChecksums{InputToState{FindChecksums{}, PatchIntegers{}}, HavocStage{havoc_mutators()}}
//
// FindChecksums recognises a checksum as an equality between a stored field and a value that many
// other bytes change. After that, if an entry's checksums are valid, they are repaired in each
// input that a stage inside MendChecksums makes from that entry: the run is logged, the computed
// value is written over the stored one, and the input runs again.
#pragma once

#include <string_view>

#include <braid/stages/detail/checksums/mending_context.hpp>

namespace braid {

// Runs the stages inside it in order, like Stages.
template <class... Members>
struct MendChecksums {
  using Input = Bytes;
  using Observers = Types<CmpObserver>;
  using EntryData = Types<operands::ValidChecks, operands::PatchProgress>;
  using Shared = Types<operands::Checksums, Frontier>;

  explicit MendChecksums(Members... stages) : parts(std::move(stages)...) {}

  void run(auto& context) {
    const std::uint64_t budget = context.budget();
    parts.for_each(
        [&](auto& slot) { context.template run_stage<operands::MendingContext>(slot, budget); });
  }

  Parts<Role::stage, Members...> parts;
};

// Recognises the checksums that the current entry reaches. Put it inside InputToState.
struct FindChecksums {
  static constexpr std::string_view name = "find-checksums";
  using Observers = Types<CmpObserver>;
  using Shared = Types<operands::Checksums>;

  static void run(auto& context) {
    const operands::ColouredEntry& entry = shared<operands::ColouredEntry>(context);
    operands::recognise_checksums({entry.plain, entry.coloured, entry.calls},
                                  shared<operands::Checksums>(context),
                                  operands::runner_for(name, context), context.random());
  }
};

}  // namespace braid
