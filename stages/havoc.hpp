// Random mutation: applies a small stack of mutators to the current entry, again and again, until
// the budget is spent. It works on any input type that its mutators do.
//
//   HavocStage{havoc_mutators()}             bytes
//   HavocStage{havoc_mutators(Mine{})}       with one more
//   HavocStage{Mutators{Mine{}, Yours{}}}    only these
//   HavocStage{havoc_mutators(), Policy{}}   chosen by a policy (havoc_policy.hpp)
//
// Without a policy, a mutator is chosen in proportion to its `static constexpr std::size_t weight`,
// if it has one, or to its `std::size_t weight(const auto& context)`.
//
// If the target takes messages, a mutator is given one message, and the stage itself inserts,
// drops, repeats and splices whole ones.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <braid/base/messages.hpp>
#include <braid/framework/concepts.hpp>
#include <braid/framework/member_names.hpp>
#include <braid/stages/detail/messages/message_havoc.hpp>
#include <braid/stages/havoc_policy.hpp>
#include <braid/stages/mutators.hpp>

namespace braid {

template <class MutatorList, class... Policy>
class HavocStage {
  static_assert(sizeof...(Policy) <= 1 && (... && HavocPolicy<Policy>),
                "HavocStage takes Mutators{...} and perhaps one policy, which needs a name and: "
                "std::size_t choose(std::span<const MutatorInfo> mutators, Random& random);");

 public:
  static constexpr std::string_view name = "havoc";
  static constexpr std::size_t default_weight = 4;

  explicit HavocStage(MutatorList mutators, Policy... policy)
      : parts(std::move(mutators), std::move(policy)...) {}

  void prepare(const auto& context) {
    std::size_t position = 0;
    mutators().for_each([&](auto& slot) {
      if (slot.enabled) table_.add(slot, position, weight_of(slot.part, context));
      ++position;
    });
  }

  void run(auto& context) {
    if (table_.empty()) return;
    auto mutant = context.input();
    if constexpr (std::same_as<decltype(mutant), Bytes>) {
      if (context.takes_messages()) return run_on_messages(messages::split(mutant), context);
    }
    // Counts attempts, not runs, so that the stage ends even if no mutator applies.
    for (std::uint64_t left = context.budget(); left > 0; --left) {
      const std::size_t first = stacks_.size();
      if (!mutate(mutant, context)) continue;
      submit(std::move(mutant), first, context);
      mutant = context.input();
    }
    end_turn(context);
  }

  Parts<Role::technique, MutatorList, Policy...> parts;

 private:
  // A stack has up to 2, 4, 8 or 16 mutations, each limit being as likely as the others.
  static constexpr std::size_t stack_limits = 4;
  // A mutator that does not apply is replaced by another, up to this many times for each stack.
  static constexpr std::size_t max_refusals = 16;

  auto& mutators() { return parts.template at<0>().part.parts; }

  void with_policy([[maybe_unused]] auto&& visit) {
    if constexpr (sizeof...(Policy) == 1 && (... && HavocPolicy<Policy>)) {
      if (auto& slot = parts.template at<1>(); slot.enabled) visit(slot.part);
    }
  }

  template <class Member>
  static std::size_t weight_of(const Member& mutator, const auto& context) {
    if constexpr (requires { mutator.weight(context); }) {
      return mutator.weight(context);
    } else if constexpr (requires { Member::weight; }) {
      return Member::weight;
    } else {
      return default_weight;
    }
  }

  void run_on_messages(const std::vector<Bytes>& entry, auto& context) {
    Random& random = context.random();
    const auto& corpus = context.corpus();
    const messages::Havoc havoc{
        .random = random,
        .max_size = context.max_size(),
        .donor = [&] { return ByteView(corpus.input(random.pick(corpus.infos()).id)); },
        .mutate = [&](Bytes& message) { return mutate(message, context); }};
    for (std::uint64_t left = context.budget(); left > 0; --left) {
      const std::size_t first = stacks_.size();
      if (std::optional<Bytes> mutant = havoc.mutant_of(entry))
        submit(std::move(*mutant), first, context);
    }
    end_turn(context);
  }

  bool mutate(auto& input, auto& context) {
    Random& random = context.random();
    std::size_t wanted = random.between(1, std::size_t{2} << random.below(stack_limits));
    with_policy([&](auto& policy) {
      if constexpr (requires { policy.stack_size(random); }) wanted = policy.stack_size(random);
    });
    std::size_t applied = 0;
    std::size_t refusals = 0;
    while (applied < wanted && refusals < max_refusals) {
      std::size_t chosen = table_.choose(random);
      with_policy([&](auto& policy) { chosen = policy.choose(table_.infos(), random); });
      mutators().with(table_.position_of(chosen), [&](auto& slot) {
        if (!slot.part.mutate(input, context)) return void(++refusals);
        ++applied;
        ++slot.effort.execs;
        stacks_.push_back(static_cast<std::uint16_t>(chosen));
      });
    }
    return applied > 0;
  }

  // The listener is small enough to need no allocation.
  void submit(auto mutant, std::size_t first, auto& context) {
    const auto begin = static_cast<std::uint32_t>(first);
    const auto size = static_cast<std::uint32_t>(stacks_.size() - first);
    context.submit(std::move(mutant), [this, begin, size](const auto& run) {
      const MutatorStack stack = MutatorStack(stacks_).subspan(begin, size);
      if (run.added || run.reported) table_.credit(stack, run.is_find(), run.added.has_value());
      with_policy([&]<class Each>(Each& policy) {
        constexpr bool learns = requires { policy.learn(stack, run); };
        static_assert(learns || !framework::HasLearn<Each>,
                      "A policy has a member that would never be called. Write it as: void "
                      "learn(MutatorStack stack, const auto& run);");
        if constexpr (learns) policy.learn(stack, run);
      });
    });
  }

  void end_turn(auto& context) {
    context.flush();
    stacks_.clear();
  }

  detail::MutatorTable table_;
  std::vector<std::uint16_t> stacks_;  // Of this turn's mutants, one after another.
};

}  // namespace braid
