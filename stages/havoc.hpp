// Random mutation: applies a small stack of mutators to the current entry, again and again, until
// the budget is spent. It works on any input type that its mutators do.
//
//   HavocStage{havoc_mutators()}             bytes
//   HavocStage{havoc_mutators(Mine{})}       with one more
//   HavocStage{Mutators{Mine{}, Yours{}}}    only these
//
// A mutator is chosen in proportion to its `static constexpr std::size_t weight`, if it has one.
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
#include <braid/framework/session.hpp>
#include <braid/stages/detail/messages/message_havoc.hpp>
#include <braid/stages/mutators.hpp>

namespace braid {

template <class... Members>
class HavocStage {
 public:
  static constexpr std::string_view name = "havoc";
  static constexpr std::size_t default_weight = 4;

  explicit HavocStage(Mutators<Members...> mutators) : parts(std::move(mutators)) {}

  void start(const Session& /*session*/) {
    std::size_t position = 0;
    parts.for_each([&]<class Member>(Slot<Member>& slot) {
      if (slot.enabled) weighted_.insert(weighted_.end(), weight_of<Member>(), position);
      ++position;
    });
  }

  void run(auto& context) {
    if (weighted_.empty()) return;
    auto mutant = context.input();
    if constexpr (std::same_as<decltype(mutant), Bytes>) {
      if (context.takes_messages()) return run_on_messages(messages::split(mutant), context);
    }
    // Counts attempts, not runs, so that the stage ends even if no mutator applies.
    for (std::uint64_t left = context.budget(); left > 0; --left) {
      if (!mutate(mutant, context)) continue;
      context.submit(std::move(mutant));
      mutant = context.input();
    }
  }

  Parts<Role::mutator, Members...> parts;

 private:
  // A stack has up to 2, 4, 8 or 16 mutations, each limit being as likely as the others.
  static constexpr std::size_t stack_limits = 4;
  // A mutator that does not apply is replaced by another, up to this many times for each stack.
  static constexpr std::size_t max_refusals = 16;

  template <class Member>
  static constexpr std::size_t weight_of() {
    if constexpr (requires { Member::weight; }) return Member::weight;
    return default_weight;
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
      if (std::optional<Bytes> mutant = havoc.mutant_of(entry)) context.submit(std::move(*mutant));
    }
  }

  bool mutate(auto& input, auto& context) {
    Random& random = context.random();
    const std::size_t wanted = random.between(1, std::size_t{2} << random.below(stack_limits));
    std::size_t applied = 0;
    std::size_t refusals = 0;
    while (applied < wanted && refusals < max_refusals) {
      parts.with(random.pick(weighted_),
                 [&](auto& slot) { ++(slot.part.mutate(input, context) ? applied : refusals); });
    }
    return applied > 0;
  }

  std::vector<std::size_t> weighted_;  // Each enabled mutator's position, as often as its weight.
};

}  // namespace braid
