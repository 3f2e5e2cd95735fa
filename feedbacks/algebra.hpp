// `&&`, `||` and `!` over feedbacks. `&&` gives the lower interest and `||` the higher, and each
// stops as soon as it knows. A feedback that is switched off drops out of the expression.
#pragma once

#include <algorithm>
#include <concepts>

#include <braid/framework/member_names.hpp>
#include <braid/framework/parts.hpp>

namespace braid {

// Gives a feedback the operators. One with a name needs this only outside `using namespace braid`.
struct FeedbackOperand {};

// A feedback that only weeds out what has been seen before. In `Report` it is not the oracle after
// which a finding is named.
struct Novelty : FeedbackOperand {
  static constexpr bool is_oracle = false;
};

namespace detail {

template <class Part>
concept HasOperators =
    std::derived_from<Part, FeedbackOperand> || (Named<Part> && framework::HasJudge<Part>);

template <class Left, class Right>
concept FeedbackOperands = HasOperators<Left> || HasOperators<Right>;

// Whether any feedback in this part of an expression is switched on.
template <class Part>
bool active(Slot<Part>& slot) {
  bool any = !Composite<Part>;
  if constexpr (Composite<Part>) {
    slot.part.parts.for_each([&](auto& inner) { any = any || active(inner); });
  }
  return slot.enabled && any;
}

void commit_to(auto& slot, const auto& run) {
  if constexpr (requires { slot.part.commit(run); }) slot.part.commit(run);
}

}  // namespace detail

template <class Left, class Right>
struct Both : FeedbackOperand {
  Both(Left left, Right right) : parts(std::move(left), std::move(right)) {}

  Interest judge(const auto& run) {
    Interest lowest = Interest::high;
    bool judged = false;
    parts.for_each([&](auto& slot) {
      if (lowest == Interest::none || !detail::active(slot)) return;
      lowest = std::min(lowest, slot.part.judge(run));
      judged = true;
    });
    return judged ? lowest : Interest::none;
  }

  void commit(const auto& run) {
    parts.for_each([&](auto& slot) {
      if (detail::active(slot)) detail::commit_to(slot, run);
    });
  }

  Parts<Role::feedback, Left, Right> parts;
};

template <class Left, class Right>
struct Either : FeedbackOperand {
  Either(Left left, Right right) : parts(std::move(left), std::move(right)) {}

  Interest judge(const auto& run) {
    Interest highest = Interest::none;
    parts.for_each([&](auto& slot) {
      if (highest == Interest::high || !detail::active(slot)) return;
      highest = std::max(highest, slot.part.judge(run));
    });
    return highest;
  }

  // Only a side that wanted the run remembers it: in `(Crashed && NewEdges) || (TimedOut &&
  // NewEdges)`, a hang must not use up the edges of a crash.
  void commit(const auto& run) {
    parts.for_each([&](auto& slot) {
      if (detail::active(slot) && slot.part.judge(run) != Interest::none) {
        detail::commit_to(slot, run);
      }
    });
  }

  Parts<Role::feedback, Left, Right> parts;
};

template <class Operand>
struct Not : FeedbackOperand {
  static constexpr bool negates = true;

  explicit Not(Operand operand) : parts(std::move(operand)) {}

  Interest judge(const auto& run) {
    auto& slot = parts.template at<0>();
    return detail::active(slot) && slot.part.judge(run) == Interest::none ? Interest::high
                                                                          : Interest::none;
  }

  Parts<Role::feedback, Operand> parts;
};

template <class Left, class Right>
  requires detail::FeedbackOperands<Left, Right>
Both<Left, Right> operator&&(Left left, Right right) {
  return {std::move(left), std::move(right)};
}

template <class Left, class Right>
  requires detail::FeedbackOperands<Left, Right>
Either<Left, Right> operator||(Left left, Right right) {
  return {std::move(left), std::move(right)};
}

template <detail::HasOperators Operand>
Not<Operand> operator!(Operand operand) {
  return Not<Operand>(std::move(operand));
}

}  // namespace braid
