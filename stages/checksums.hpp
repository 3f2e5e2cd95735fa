// Gets the other stages past stored checksums, without their knowing of them:
//
//   MendChecksums{InputToState{FindChecksums{}, PatchIntegers{}}, HavocStage{havoc_mutators()}}
//
// FindChecksums recognises them. From then on, an input that a stage inside MendChecksums makes
// from an entry with valid checksums gets valid ones too. docs/internals/hybrid.md has the details.
#pragma once

#include <optional>
#include <string_view>

#include <braid/framework/context.hpp>
#include <braid/stages/detail/operands/checksums/checksums.hpp>
#include <braid/stages/detail/operands/workbench.hpp>

namespace braid {
namespace operands {

template <class Engine>
class MendingContext : public Context<Engine> {
  using Plain = Context<Engine>;

 public:
  using Plain::Plain;

  auto evaluate(const Bytes& input, const auto&... requests) {
    if (!needs_mending(input)) return Plain::evaluate(input, requests...);
    std::optional<decltype(Plain::evaluate(input))> last;
    const Bytes mended =
        checksums().mend(input, entry_data<Guarded>(*this),
                         [&](const Bytes& each) { return log_of(last.emplace(logged(each))); });
    if constexpr (sizeof...(requests) == 0) {
      return *last;
    } else {
      auto run = Plain::evaluate(mended, requests...);
      if (!run.added) run.added = last->added;
      return run;
    }
  }

  void submit(const Bytes& input) {
    if (needs_mending(input)) {
      evaluate(input);
    } else {
      Plain::submit(input);
    }
  }

  // The comparisons that are repaired in what is made from the current entry.
  [[nodiscard]] std::vector<CodeLocation> mended_sites() {
    return checksums().size() == 0 ? std::vector<CodeLocation>{}
                                   : checksums().valid_sites(guarded());
  }

  void run_stage(auto& slot, std::uint64_t budget) {
    Plain::template run_stage<operands::MendingContext>(slot, budget);
  }

  bool visit(EntryId entry, auto& slot, std::uint64_t budget) {
    return Plain::template visit<operands::MendingContext>(entry, slot, budget);
  }

 private:
  [[nodiscard]] Checksums& checksums() const { return braid::shared<Checksums>(*this); }

  bool needs_mending(const Bytes& input) {
    return checksums().size() > 0 && checksums().count_valid(guarded()) > 0 &&
           input != this->input();
  }

  const Guarded& guarded() {
    Guarded& known = entry_data<Guarded>(*this);
    if (known.checks.size() != checksums().size()) survey(known);
    return known;
  }

  // If the entry passes a checksum that is new, what has been tried on it was in vain.
  void survey(Guarded& guarded) {
    const std::size_t valid = checksums().count_valid(guarded);
    guarded = checksums().survey(Bytes(this->input()),
                                 [this](const Bytes& each) { return log_of(logged(each)); });
    if (checksums().count_valid(guarded) > valid &&
        std::exchange(entry_data<Patched>(*this).done, false)) {
      braid::shared<Frontier>(*this).reopen(this->entry().id);
    }
  }

  auto logged(const Bytes& input) {
    return checksums().needs_calls() ? Plain::evaluate(input, LogComparisons{}, LogCalls{})
                                     : Plain::evaluate(input, LogComparisons{});
  }
};

}  // namespace operands

// Runs the stages inside it in order, like Stages.
template <class... Members>
struct MendChecksums {
  using Input = Bytes;
  using Observers = Types<CmpObserver>;
  using EntryData = Types<operands::Guarded, operands::Patched>;
  using Shared = Types<operands::Checksums, Frontier>;

  explicit MendChecksums(Members... stages) : parts(std::move(stages)...) {}

  void run(auto& context) {
    const std::uint64_t budget = context.budget();
    parts.for_each(
        [&](auto& slot) { context.template run_stage<operands::MendingContext>(slot, budget); });
  }

  Parts<Role::stage, Members...> parts;
};

// A stage for InputToState.
struct FindChecksums {
  static constexpr std::string_view name = "find-checksums";
  using Observers = Types<CmpObserver>;
  using Shared = Types<operands::Checksums>;

  static void run(auto& context) {
    const operands::Workbench& bench = shared<operands::Workbench>(context);
    operands::recognise_checksums({bench.plain, bench.coloured, bench.calls},
                                  shared<operands::Checksums>(context),
                                  operands::runner_for(name, context), context.random());
  }
};

}  // namespace braid
