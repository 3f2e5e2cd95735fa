// Gets past a failure that stands in front of new code. The first input to pass a check often
// crashes or hangs soon after, on whatever bytes happened to follow. It then becomes no entry, and
// the techniques take that check for solved. This stage works on such a dead end
// (framework/dead_ends.hpp) until a run takes its new edges and ends well. It mutates, and once it
// patches the comparisons, since the failure may be an assertion.
#pragma once

#include <algorithm>
#include <string_view>

#include <braid/framework/context.hpp>
#include <braid/framework/settings.hpp>
#include <braid/framework/tokens.hpp>
#include <braid/observers/comparisons.hpp>
#include <braid/observers/edges.hpp>
#include <braid/stages/detail/dead_ends/dead_end_queue.hpp>
#include <braid/stages/detail/dead_ends/detour.hpp>
#include <braid/stages/detail/messages/focus.hpp>
#include <braid/stages/detail/operands/lookahead.hpp>
#include <braid/stages/detail/switch_of.hpp>

namespace braid {

class Bypass {
 public:
  static constexpr std::string_view name = "bypass";
  static constexpr bool chooses_entries = true;
  using Input = Bytes;
  using Observers = Types<EdgeObserver, CmpObserver>;
  using Shared = Types<Frontier, Tokens>;

  void declare(Declarations& declarations) {
    havoc_.find_in(declarations);
    lookahead_.declare(declarations);
    declarations.counter("dead_ends", dead_ends_);
  }
  [[nodiscard]] bool applies(const Settings& settings) const {
    return havoc_.is_on() && !settings.explore_crashes;
  }

  void run(auto& context) {
    const Work end = context.progress().cost + context.budget() * context.entry().cost();
    while (context.progress().cost < end) {
      for (DeadEnd<Bytes>& each : context.take_dead_ends()) {
        queue_.add(std::move(each));
        ++dead_ends_;
      }
      const detail::DeadEndQueue::Waiting* next = queue_.next(context.known_edges());
      if (next == nullptr) return;
      const DeadEnd<Bytes>& dead_end = next->dead_end;
      const std::uint64_t runs = std::clamp<std::uint64_t>(
          longest_visit / cost_of_runs(1, dead_end.work), fewest_runs, most_runs);
      // The first few mutants are cheaper than a log, and often enough.
      const bool patches = next->visits == 2 && lookahead_.is_on() && !context.takes_messages();
      context.work_on(dead_end.parent, runs, [&](auto& on_parent) {
        if (!patches) return mutate(dead_end.input, on_parent);
        lookahead_.patch(dead_end.input, on_parent.input(), dead_end.edges, on_parent);
      });
    }
  }

 private:
  static constexpr Work longest_visit = 20 * work_per_millisecond;
  static constexpr std::uint64_t fewest_runs = 4;
  static constexpr std::uint64_t most_runs = 32;

  static void mutate(const Bytes& dead_end, auto& context) {
    messages::Focus focus;
    Bytes parent = context.input();
    if (context.takes_messages()) {
      focus = {dead_end, messages::first_change(dead_end, parent), context.max_size()};
      const ByteView message = messages::changed_message(dead_end, context.input()).first;
      parent.assign(message.begin(), message.end());
    }
    for (std::uint64_t left = context.budget(); left > 0; --left) {
      context.submit(
          focus.input_with(detail::detour(focus.part_of(dead_end), parent, context.max_size(),
                                          context.random(), shared<Tokens>(context))));
    }
  }

  detail::SwitchOf havoc_{"havoc"};
  operands::Lookahead lookahead_;
  detail::DeadEndQueue queue_;
  std::uint64_t dead_ends_ = 0;
};

}  // namespace braid
