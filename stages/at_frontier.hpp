// Runs the stages inside it on entries that reach open branches, not on the scheduler's entry:
//
//   AtFrontier{ConcolicTracer{}, SolverStage{}}
//
// A visit is one turn of these stages on one entry. Each entry of `queue/` gets one, and more if a
// stage asks. The bytes that a visit changes to find something go to havoc as fields and tokens.
#pragma once

#include <braid/framework/context.hpp>
#include <braid/framework/roles.hpp>
#include <braid/framework/tokens.hpp>
#include <braid/stages/detail/frontier_queue.hpp>
#include <braid/stages/detail/known_fields.hpp>
#include <braid/stages/detail/messages/focus.hpp>
#include <braid/stages/frontier.hpp>

namespace braid {

template <class... Members>
class AtFrontier {
 public:
  static constexpr bool chooses_entries = true;
  using Shared = Types<Frontier, KnownFields, Tokens>;

  explicit AtFrontier(Members... stages) : parts(Stages<Members...>(std::move(stages)...)) {}

  void run(auto& context) {
    Frontier& frontier = shared<Frontier>(context);
    const Work end = context.progress().cost + context.budget() * context.entry().cost();
    while (context.progress().cost < end) {
      const std::optional<EntryId> entry = queue_.next(context.corpus().infos(), frontier);
      if (!entry) return;
      const std::size_t first_find = context.corpus().size();
      const Work cost_before = context.progress().cost;
      const std::uint64_t runs = std::clamp<std::uint64_t>(
          longest_visit / context.corpus().infos()[*entry].cost(), 1, runs_per_visit);
      frontier.set_waiting_entries(queue_.unvisited());
      const bool more = context.visit(*entry, parts.template at<0>(), runs);
      frontier.set_waiting_entries(0);
      if (more) queue_.requeue(context.corpus().infos()[*entry], frontier);
      learn_from(first_find, *entry, context);
      // A stage that only asks for another visit is waiting for other entries. After a resume those
      // may be later in the queue, so the turn ends only once the first visits are over.
      const bool waits = more && context.progress().cost == cost_before;
      if (waits && queue_.is_revisit()) return;
    }
  }

  Parts<Role::stage, Stages<Members...>> parts;

 private:
  static constexpr std::uint64_t runs_per_visit = 128;
  static constexpr Work longest_visit = 250 * work_per_millisecond;

  static void learn_from(std::size_t first_find, EntryId parent, auto& context) {
    const auto& corpus = context.corpus();
    if constexpr (std::is_same_v<decltype(corpus.input(parent)), const Bytes&>) {
      for (const EntryInfo& find : corpus.infos().subspan(first_find)) {
        if (!find.parent) continue;  // Another instance sent it during the visit.
        std::pair<ByteView, ByteView> change(corpus.input(parent), corpus.input(find.id));
        if (context.takes_messages())
          change = messages::changed_message(change.second, change.first);
        shared<Tokens>(context).learn(
            shared<KnownFields>(context).learn(change.first, change.second));
      }
    }
  }

  detail::FrontierQueue queue_;
};

}  // namespace braid
