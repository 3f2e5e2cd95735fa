// Finds heap errors that do not crash, within a tenth of the campaign's work. It repeats runs with
// heap checking: those of each entry of `queue/` and of the suspects, and with the work that is
// left, of mutants of the current entry. It needs a QemuExecutor.
#pragma once

#include <cstdint>
#include <map>
#include <queue>
#include <string_view>
#include <vector>

#include <braid/framework/context.hpp>
#include <braid/framework/tokens.hpp>
#include <braid/stages/bugs/suspects.hpp>
#include <braid/stages/detail/messages/focus.hpp>
#include <braid/stages/detail/switch_of.hpp>
#include <braid/stages/mutators.hpp>

namespace braid {

class CheckHeap {
  struct Checked {
    static constexpr std::string_view name = "heap-checked";
    bool done = false;

    void persist(Archive& archive) { archive(done); }
  };

  // The fastest entry is checked first.
  using Waiting = std::pair<Work, EntryId>;

 public:
  static constexpr std::string_view name = "check-heap";
  using Input = Bytes;
  using EntryData = Types<Checked>;
  using Shared = Types<Suspects, Tokens>;

  static bool applies(const Settings& settings) {
    return !settings.target.check_heap && !settings.explore_crashes;
  }

  void start(const Session& session) {
    has_real_sockets_ = session.settings.target.has_real_network();
  }

  void declare(Declarations& declarations) {
    havoc_.find_in(declarations);
    declarations.add_part(Role::technique, "check-mutants", check_mutants_);
    declarations.counter("entries", entries_);
    declarations.counter("suspects", suspects_);
  }

  void run(auto& context) {
    // A second instance of a server would compete for its ports.
    if (has_real_sockets_ && context.takes_messages()) return;
    if (!is_affordable(0, context)) return;
    // Entries and suspects take turns, since either may come faster than it can be checked.
    while (can_check_ && spent_ < advance + context.progress().cost / share) {
      const bool had_entry = check_next_entry(context);
      if (const std::optional<Bytes> suspect = shared<Suspects>(context).take()) {
        check(*suspect, context);
        ++suspects_;
      } else if (!had_entry) {
        if (!check_mutants_.enabled || !havoc_.is_on() ||
            spent_ >= context.progress().cost / share ||
            !is_affordable(context.entry().id, context))
          return;
        check(mutant_of_entry(context), context);
      }
    }
  }

 private:
  static constexpr Work share = 10;
  // Or a short campaign would do no more than pay for the first translations.
  static constexpr Work advance = 300 * work_per_millisecond;
  // An error that every entry has would otherwise fill `crashes/`.
  static constexpr int sightings_per_group = 3;

  // Starting a second emulator is dear for a large program, so the other stages get going first.
  // And one slow entry must not use up the share of all that come after it.
  static bool is_affordable(EntryId entry, const auto& context) {
    constexpr Work runs = 100;
    return context.progress().cost >= runs * context.corpus().infos()[entry].cost();
  }

  bool check_next_entry(auto& context) {
    for (; next_ < context.corpus().size(); ++next_) {
      const EntryInfo& entry = context.corpus().infos()[next_];
      if (entry.transient() || entry_data<Checked>(context, next_).done) continue;
      waiting_.emplace(entry.cost(), next_);
    }
    if (waiting_.empty() || !is_affordable(waiting_.top().second, context)) return false;
    const EntryId id = waiting_.top().second;
    waiting_.pop();
    check(Bytes(context.corpus().input(id)), context);
    entry_data<Checked>(context, id).done = can_check_;
    ++entries_;
    return true;
  }

  static Bytes mutant_of_entry(auto& context) {
    constexpr std::size_t most_changes = 4;
    Random& random = context.random();
    const messages::Focus focus = messages::random_focus(context);
    Bytes mutant = focus.part_of(context.input());
    for (std::size_t left = random.between(1, most_changes); left > 0 && !mutant.empty(); --left) {
      mutate_once(mutant, context.max_size(), random, shared<Tokens>(context));
    }
    return focus.input_with(mutant);
  }

  // The run is repeated for as long as it shows another error.
  void check(const Bytes& input, auto& context) {
    std::vector<std::uint64_t> ignored = ignored_groups_;
    for (Execution run = next_error(input, 0, ignored, context); run.is_silent;
         run = next_error(input, run.passed_heap_errors, ignored, context)) {
      ignored.push_back(run.group);
      if (++sightings_[run.group] == sightings_per_group) ignored_groups_.push_back(run.group);
    }
  }

  Execution next_error(const Bytes& input, std::uint8_t passed,
                       std::span<const std::uint64_t> ignored, auto& context) {
    const Work before = context.progress().cost;
    Work cost = 0;
    const Execution run = context.evaluate(input, WithHeapCheck{passed, ignored, &cost});
    can_check_ = run.outcome != Outcome::exit || cost > 0;
    context.charge(cost);
    // An input that is refused costs nothing, and must still bring the turn to its end.
    spent_ += std::max(context.progress().cost - before, cost_of_runs(1, 0));
    return run;
  }

  detail::SwitchOf havoc_{"havoc"};
  SlotState check_mutants_;
  bool has_real_sockets_ = false;
  bool can_check_ = true;
  std::map<std::uint64_t, int> sightings_;
  std::vector<std::uint64_t> ignored_groups_;
  EntryId next_ = 0;
  std::priority_queue<Waiting, std::vector<Waiting>, std::greater<>> waiting_;
  Work spent_ = 0;
  std::uint64_t entries_ = 0;
  std::uint64_t suspects_ = 0;
};

}  // namespace braid
