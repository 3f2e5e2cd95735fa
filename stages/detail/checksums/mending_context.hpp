// The context of the stages inside MendChecksums. It repairs the checksums of each input that they
// evaluate or submit, if the current entry passes those checksums.
#pragma once

#include <optional>

#include <braid/framework/context.hpp>
#include <braid/stages/detail/checksums/checksums.hpp>
#include <braid/stages/detail/operands/coloured_entry.hpp>

namespace braid::operands {

template <class Engine>
class MendingContext : public Context<Engine> {
  using Plain = Context<Engine>;

 public:
  using Plain::Plain;

  auto evaluate(const Bytes& input, const auto&... requests) {
    if (!needs_mending(input)) return Plain::evaluate(input, requests...);
    std::optional<decltype(Plain::evaluate(input))> last;
    const Bytes& mended = mend(input, [&](const auto& run) { last.emplace(run); });
    last->repaired = mended;
    if constexpr (sizeof...(requests) == 0) {
      return *last;
    } else {
      auto run = Plain::evaluate(mended, requests...);
      if (!run.added) run.added = last->added;
      run.is_durable |= last->is_durable;
      run.reported |= last->reported;
      run.repaired = mended;
      return run;
    }
  }

  void submit(Bytes input, auto... learn) {
    if (needs_mending(input)) {
      [[maybe_unused]] const auto run = evaluate(input);
      (learn(run), ...);
    } else {
      Plain::submit(std::move(input), std::move(learn)...);
    }
  }

  // What the stage has tested is the repaired input.
  void replace_input(Bytes input) { replace_input(this->entry().id, std::move(input)); }
  void replace_input(EntryId id, Bytes input) {
    if (needs_mending(input)) input = mend(input, [](const auto& /*run*/) {});
    Plain::replace_input(id, std::move(input));
  }

  // The sites of the checksum comparisons that pass in every input made from the current entry.
  [[nodiscard]] std::vector<CodeLocation> mended_sites() {
    return checksums().size() == 0 ? std::vector<CodeLocation>{}
                                   : checksums().valid_sites(valid_checks());
  }

  void run_stage(auto& slot, std::uint64_t budget) {
    Plain::template run_stage<operands::MendingContext>(slot, budget);
  }

  bool visit(EntryId entry, auto& slot, std::uint64_t budget) {
    return Plain::template visit<operands::MendingContext>(entry, slot, budget);
  }

  void work_on(EntryId entry, std::uint64_t budget, auto&& work) {
    Plain::template work_on<operands::MendingContext>(entry, budget, work);
  }

 private:
  [[nodiscard]] Checksums& checksums() const { return braid::shared<Checksums>(*this); }

  // Calls each(run) on the way. The result and the last run's input last until the next call.
  const Bytes& mend(const Bytes& input, auto&& each) {
    mended_ = checksums().mend(input, entry_data<ValidChecks>(*this), [&](const Bytes& bytes) {
      const auto run = logged(last_input_ = bytes);
      each(run);
      return log_of(run);
    });
    return mended_;
  }

  bool needs_mending(const Bytes& input) {
    return checksums().size() > 0 && checksums().count_valid(valid_checks()) > 0 &&
           input != this->input();
  }

  const ValidChecks& valid_checks() {
    ValidChecks& valid = entry_data<ValidChecks>(*this);
    if (valid.checks.size() == checksums().size()) return valid;
    const std::size_t before = checksums().count_valid(valid);
    valid = checksums().survey(Bytes(this->input()),
                               [this](const Bytes& each) { return log_of(logged(each)); });
    // The entry passes a newly found checksum, which earlier patches broke. They are tried again.
    if (checksums().count_valid(valid) > before &&
        std::exchange(entry_data<PatchProgress>(*this).done, false)) {
      braid::shared<Frontier>(*this).reopen(this->entry().id);
    }
    return valid;
  }

  auto logged(const Bytes& input) {
    return checksums().needs_calls() ? Plain::evaluate(input, LogComparisons{}, LogCalls{})
                                     : Plain::evaluate(input, LogComparisons{});
  }

  Bytes mended_;
  Bytes last_input_;
};

}  // namespace braid::operands
