// Feedbacks on how a run ended.
#pragma once

#include <braid/feedbacks/algebra.hpp>

namespace braid {

struct Crashed : FeedbackOperand {
  static constexpr std::string_view name = "crashed";

  static Interest judge(const Execution& run) {
    return run.outcome == Outcome::crash ? Interest::high : Interest::none;
  }
};

struct TimedOut : FeedbackOperand {
  static constexpr std::string_view name = "timed-out";

  static Interest judge(const Execution& run) {
    return run.outcome == Outcome::timeout ? Interest::high : Interest::none;
  }
};

}  // namespace braid
