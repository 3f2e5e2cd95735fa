// Weighs each open branch of the frontier by the unseen code behind it, as K-Scheduler does, within
// a small share of the work. It needs a QemuExecutor, and a Survey.
#pragma once

#include <cmath>
#include <deque>
#include <memory>
#include <string_view>

#include <braid/framework/context.hpp>
#include <braid/observers/edges.hpp>
#include <braid/stages/flow/code_behind.hpp>
#include <braid/stages/frontier.hpp>

namespace braid {

class RankFrontier {
 public:
  static constexpr std::string_view name = "rank-frontier";
  using Observers = Types<EdgeObserver>;
  using Shared = Types<Frontier>;

  void run(auto& context) {
    if (!code_) code_ = std::make_unique<CodeBehind>([context] { return context.modules(); });
    while (share * spent_ < context.progress().cost) {
      const Work before = context.progress().cost;
      const Work own_before = code_->cost();
      if (!step(context)) return;
      context.charge(code_->cost() - own_before);
      spent_ += context.progress().cost - before;
    }
  }

 private:
  static constexpr Work share = 32;

  // A round marks the edges of the entries so far, and then weighs every open branch.
  bool step(auto& context) {
    Frontier& frontier = shared<Frontier>(context);
    if (!unmarked_.empty()) {
      if (const std::optional<Edge> edge = context.edge(unmarked_.front()))
        code_->mark_taken(*edge);
      unmarked_.pop_front();
    } else if (next_entry_ < end_of_round_) {
      note_edges(next_entry_++, context);
    } else if (!unweighed_.empty()) {
      const auto bytes = static_cast<double>(code_->unseen_bytes(unweighed_.back()));
      frontier.weigh(unweighed_.back(), least_weight + std::sqrt(bytes / usual_bytes));
      unweighed_.pop_back();
    } else if (end_of_round_ < frontier.surveyed()) {
      end_of_round_ = frontier.surveyed();
      unweighed_ = frontier.open_sites();
    } else {
      return false;
    }
    return true;
  }

  void note_edges(EntryId id, auto& context) {
    const EntryInfo entry = context.corpus().infos()[id];
    if (entry.transient() || !entry.has_new_edge) return;
    const auto run = context.evaluate(context.corpus().input(id));
    for (const EdgeHit hit : run.coverage()) {
      if (!seen_.contains(hit.edge)) unmarked_.push_back(hit.edge);
    }
    seen_.insert(run.coverage());
  }

  // A branch that guards nothing but a crash is still worth a try.
  static constexpr double least_weight = 0.25;
  static constexpr double usual_bytes = 256;

  std::unique_ptr<CodeBehind> code_;
  EdgeSet seen_;
  std::deque<std::uint32_t> unmarked_;
  std::vector<CodeLocation> unweighed_;
  EntryId next_entry_ = 0;
  std::size_t end_of_round_ = 0;
  Work spent_ = 0;
};

}  // namespace braid
