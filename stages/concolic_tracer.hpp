// Traces one input a turn, and leaves the trace for the SolverStage that follows it.
//
// Each entry is traced once, for the branches that the filter admits or that are still open. After
// all entries have been, the current one is lengthened and the inputs in its TraceQueue are traced.
#pragma once

#include <cstdint>
#include <unordered_set>
#include <utility>

#include <braid/base/error.hpp>
#include <braid/framework/context.hpp>
#include <braid/observers/trace.hpp>
#include <braid/stages/concolic/branch_filter.hpp>
#include <braid/stages/concolic/trace_walk.hpp>
#include <braid/stages/detail/concolic/trace_queue.hpp>
#include <braid/stages/detail/messages/focus.hpp>
#include <braid/stages/detail/messages/message_havoc.hpp>
#include <braid/stages/detail/numbers/numerals.hpp>
#include <braid/stages/frontier.hpp>

namespace braid {

class ConcolicTracer {
 public:
  static constexpr std::string_view name = "tracer";
  using Input = Bytes;
  using Observers = Types<TraceObserver>;
  using EntryData = Types<concolic::TraceQueue>;
  using Shared = Types<concolic::BranchFilter, concolic::PendingTrace, Frontier>;

  // An essential tracer throws if none of its traces is useful. Choose it for a fuzzer that has no
  // other stage to fall back on.
  enum class Essential : bool { no, yes };

  explicit ConcolicTracer(Essential essential = Essential::no) : essential_(essential) {}

  void declare(Declarations& declarations);

  void run(auto& context) {
    if (single_path_ && traced_any_) throw Stopped{};
    concolic::TraceQueue& queue = entry_data<concolic::TraceQueue>(context);
    queue.claimed_elsewhere = !context.claim();
    if (queue.claimed_elsewhere) return;
    const Bytes entry = context.input();
    if (!queue.lengthened || !queue.empty()) context.request_another_turn();
    if (!std::exchange(queue.traced, true) && context.claim_once()) {
      ++entries_;
      return trace(context, {entry});
    }
    if (any_entry_waits(context)) return;
    if (essential_ == Essential::yes && traced_any_ && !any_useful_) fail();

    if (!std::exchange(queue.lengthened, true) && follow_ups_.enabled) {
      queue.push(entry, {entry, concolic::Depth::new_conditions});
      lengthen(context, entry);
    } else if (const auto request = queue.pop(entry)) {
      trace(context, *request);
    }
  }

 private:
  // How many times `lengthen` doubles an entry's size.
  static constexpr int longer_inputs = 8;
  // A lengthened input that reaches no new edge is queued for tracing only up to this size.
  static constexpr std::size_t longest_queued = 1024;

  // Chooses the queries of one trace that are to be solved, as they arrive.
  struct Admission {
    void catch_up(const trace::Pools& pools);

    concolic::Trace& trace;
    concolic::BranchFilter& filter;
    Frontier& frontier;
    Random& random;
    bool as_published;
    concolic::BranchFilter::Position position{};
    std::unordered_set<CodeLocation> open_sites{};
  };

  void trace(auto& context, const concolic::TraceRequest& request) {
    auto& pending = shared<concolic::PendingTrace>(context);
    pending.trace = {.request = request,
                     .began = context.progress().cost,
                     .has_follow_ups = follow_ups_.enabled};
    if constexpr (requires { context.mended_sites(); }) {
      pending.trace->mended = context.mended_sites();
    }
    Admission admission{*pending.trace, shared<concolic::BranchFilter>(context),
                        shared<Frontier>(context), context.random(), !buckets_.enabled};
    const auto meanwhile = [&](const trace::Pools& so_far) {
      admission.catch_up(so_far);
      if (pending.on_growth) pending.on_growth();
    };
    const auto run = context.evaluate(pending.trace->request.input, TraceSymbolically{meanwhile});
    const TraceObserver& traced = observer<TraceObserver>(run);
    admission.catch_up(traced.pools());
    count(traced);
    context.charge(cost_of(traced.pools(), run.work));
  }

  // Runs longer copies of the entry, because a file's size is not symbolic and yields no query.
  // Nor does the number of messages, or of a numeral's digits.
  void lengthen(auto& context, const Bytes& entry) {
    messages::Focus last;
    if (context.takes_messages()) {
      context.evaluate(messages::with_last_repeated(entry, context.max_size()));
      last = {entry, SIZE_MAX, context.max_size()};
    }
    Bytes longer = last.part_of(entry);
    if (const Bytes wide = operands::with_wide_numerals(longer);
        wide != longer && wide.size() <= std::min(longest_queued, context.max_size())) {
      entry_data<concolic::TraceQueue>(context).push(
          entry, {last.input_with(wide), concolic::Depth::new_conditions});
    }
    for (int step = 0; step < longer_inputs && longer.size() < context.max_size(); ++step) {
      longer.resize(std::min(2 * longer.size(), context.max_size()));
      if (context.evaluate(last.input_with(longer)).added) return;
      if (step == 0 && longer.size() <= longest_queued) {
        entry_data<concolic::TraceQueue>(context).push(
            entry, {last.input_with(longer), concolic::Depth::new_conditions});
      }
    }
  }

  bool any_entry_waits(auto& context) {
    for (; first_waiting_ < context.corpus().size(); ++first_waiting_) {
      if (context.corpus().infos()[first_waiting_].transient()) continue;
      const concolic::TraceQueue& queue = entry_data<concolic::TraceQueue>(context, first_waiting_);
      if (!queue.traced && !queue.claimed_elsewhere) return true;
    }
    return false;
  }

  [[nodiscard]] static Work cost_of(const trace::Pools& trace, Work run);
  void count(const TraceObserver& traced);
  [[noreturn]] void fail() const;

  Essential essential_;
  SlotState buckets_;
  SlotState follow_ups_;
  bool single_path_ = false;
  EntryId first_waiting_ = 0;
  bool traced_any_ = false;
  bool any_useful_ = false;
  Execution last_ending_;
  std::uint64_t entries_ = 0;
  std::uint64_t traces_ = 0;  // Of entries and of queued inputs.
  std::uint64_t cut_short_ = 0;
  std::uint64_t queries_ = 0;
  std::uint64_t operations_ = 0;
  std::uint64_t concretised_ = 0;
};

}  // namespace braid
