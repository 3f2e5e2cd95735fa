// The oracle of differential fuzzing. It objects if the two programs of a DifferentialExecutor end
// in different ways, or write different things to standard output.
#pragma once

#include <string>

#include <braid/feedbacks/algebra.hpp>
#include <braid/framework/observation.hpp>
#include <braid/observers/output.hpp>

namespace braid {

class Differs : public FeedbackOperand {
 public:
  static constexpr std::string_view name = "differs";
  using Observers = Types<OutputObserver, ReferenceObserver>;

  static Interest judge(const auto& run) {
    return describe(run).empty() ? Interest::none : Interest::high;
  }

  static std::string describe(const auto& run) {
    return difference(run, observer<OutputObserver>(run), observer<ReferenceObserver>(run));
  }

 private:
  // Empty if there is none. Every way of failing counts as the same exit status.
  static std::string difference(const Execution& run, const OutputObserver& output,
                                const ReferenceObserver& reference);
};

}  // namespace braid
