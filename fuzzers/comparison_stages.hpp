// The default stages without the concolic ones, for an executor that cannot trace. They need an
// EdgeObserver and a CmpObserver. Any `extra` stages share the work with them by what they find.
#pragma once

#include <braid/framework/roles.hpp>
#include <braid/stages/at_frontier.hpp>
#include <braid/stages/bugs/push_extremes.hpp>
#include <braid/stages/by_yield.hpp>
#include <braid/stages/bypass.hpp>
#include <braid/stages/calibrate.hpp>
#include <braid/stages/checksums.hpp>
#include <braid/stages/custom_mutator.hpp>
#include <braid/stages/formats/keep_structure.hpp>
#include <braid/stages/formats/recombine_text.hpp>
#include <braid/stages/grammar.hpp>
#include <braid/stages/grey_concolic.hpp>
#include <braid/stages/havoc.hpp>
#include <braid/stages/hot_bytes.hpp>
#include <braid/stages/input_to_state.hpp>
#include <braid/stages/numbers.hpp>
#include <braid/stages/patch_ahead.hpp>
#include <braid/stages/survey.hpp>
#include <braid/stages/sync.hpp>
#include <braid/stages/trim.hpp>

namespace braid {

template <class... Extra>
[[nodiscard]] auto comparison_stages(Extra... extra) {
  // clang-format off
  return Stages{
      Sync{}, Calibrate{}, Trim{}, Survey{},
      MendChecksums{ByYield{
          AtFrontier{InputToState{FindChecksums{}, PatchIntegers{}, PatchCalls{}, PatchNumerals{},
                                  SolveFunctions{}, FitLengths{}, PushExtremes{}, HarvestTokens{}}},
          AtFrontier{PatchAhead{}},
          HavocStage{havoc_mutators()},
          AtFrontier{SweepHotBytes{}},
          Bypass{},
          KeepStructure{},
          RecombineText{},
          GrammarStage{},
          CustomMutatorStage{},
          AtFrontier{GreyConcolicStage{}},
          std::move(extra)...}}};
  // clang-format on
}

}  // namespace braid
