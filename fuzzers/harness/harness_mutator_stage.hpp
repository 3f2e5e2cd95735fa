// Runs a harness's LLVMFuzzerCustomMutator and LLVMFuzzerCustomCrossOver. It is switched off if the
// harness has neither.
#pragma once

#include <string_view>

#include <braid/executors/in_process/harness_mutators.hpp>
#include <braid/framework/context.hpp>
#include <braid/framework/tokens.hpp>
#include <braid/stages/mutators.hpp>

namespace braid {

class HarnessMutatorStage {
 public:
  static constexpr std::string_view name = "harness-mutator";
  using Input = Bytes;
  using Shared = Types<Tokens>;

  static bool applies(const Settings& /*settings*/) {
    return harness_mutators::has_mutator() || harness_mutators::has_crossover();
  }

  static void start(const Session& /*session*/) { harness_mutators::initialise(); }

  static void run(auto& context) {
    Random& random = context.random();
    const harness_mutators::Plain plain = [&](Bytes& input, std::size_t max_size) {
      mutate_once(input, max_size, random, shared<Tokens>(context));
    };
    Bytes mutant;
    for (std::uint64_t left = context.budget(); left > 0; --left) {
      if (mutant.empty() || left % depth == 0) mutant = context.input();
      const auto seed = static_cast<std::uint32_t>(random.next());
      if (!harness_mutators::has_mutator() ||
          (harness_mutators::has_crossover() && random.one_in(4))) {
        const Bytes& other = context.corpus().input(random.pick(context.corpus().infos()).id);
        mutant = harness_mutators::cross_over(mutant, other, context.max_size(), seed, plain);
      } else {
        mutant = harness_mutators::mutate(mutant, context.max_size(), seed, plain);
      }
      if (!mutant.empty()) context.submit(mutant);
    }
  }

 private:
  // As in libFuzzer, so many mutations build on one another.
  static constexpr std::uint64_t depth = 5;
};

}  // namespace braid
