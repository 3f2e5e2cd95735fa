// A choice of schedulers, of which one is in use:
//
//   Schedulers{Mine{}, PowerScheduler{}}
//
// That is the one which --scheduler names, or else the first that is enabled. If none is, the
// entries take turns. A fuzzer's only scheduler is put in such a list too, so it has a switch.
#pragma once

#include <span>
#include <string>
#include <vector>

#include <braid/framework/declarations.hpp>
#include <braid/framework/parts.hpp>
#include <braid/framework/schedulers/queue_scheduler.hpp>
#include <braid/framework/session.hpp>

namespace braid {

namespace detail {

// Leaves one slot enabled at most, and returns its position or else their number. Throws UsageError
// if none has the name that is `wanted`.
std::size_t choose_scheduler(std::span<SlotState* const> slots, const std::string& wanted);

}  // namespace detail

template <class... Members>
class Schedulers {
 public:
  explicit Schedulers(Members... schedulers) : parts(std::move(schedulers)...) {}

  void declare(Declarations& declarations) {
    if (sizeof...(Members) < 2) return;
    declarations.option({"--scheduler", "NAME", "One of those that --list-parts names"}, wanted_);
  }

  // It is chosen this early so that the others' `Requests` cost nothing.
  bool applies(const Settings& /*settings*/) {
    std::vector<SlotState*> slots;
    parts.for_each([&](SlotState& slot) { slots.push_back(&slot); });
    chosen_ = detail::choose_scheduler(slots, wanted_);
    return true;
  }

  void add(const EntryInfo& entry, Coverage coverage, auto& context) {
    with_chosen([&](auto& part) {
      if constexpr (requires { part.add(entry, coverage, context); }) {
        part.add(entry, coverage, context);
      } else {
        part.add(entry, coverage);
      }
    });
  }

  Turn next(std::span<const EntryInfo> corpus, Random& random, auto& context) {
    Turn turn;
    with_chosen([&](auto& part) {
      if constexpr (requires { part.next(corpus, random, context); }) {
        turn = part.next(corpus, random, context);
      } else {
        turn = part.next(corpus, random);
      }
    });
    return turn;
  }

  void observe(Coverage coverage, auto& context) {
    with_chosen([&](auto& part) {
      if constexpr (requires { part.observe(coverage, context); }) {
        part.observe(coverage, context);
      } else if constexpr (requires { part.observe(coverage); }) {
        part.observe(coverage);
      }
    });
  }

  void finish(Turn turn, bool more, auto& context) {
    with_chosen([&](auto& part) {
      if constexpr (requires { part.finish(turn, more, context); }) {
        part.finish(turn, more, context);
      } else if constexpr (requires { part.finish(turn, more); }) {
        part.finish(turn, more);
      }
    });
  }

  Parts<Role::scheduler, Members...> parts;

 private:
  void with_chosen(auto&& visit) {
    if (chosen_ == sizeof...(Members)) return visit(in_turn_);
    parts.with(chosen_, [&](auto& slot) { visit(slot.part); });
  }

  std::string wanted_;
  std::size_t chosen_ = 0;
  QueueScheduler in_turn_;
};

}  // namespace braid
