// The stages of `braid fuzz` (docs/hybrid.md). To add one of your own to the whole hybrid:
//
//   default_stages(MyStage{})
//
// It then gets its share of the work by what it finds. They need an executor with an EdgeObserver,
// a CmpObserver and a TraceObserver.
#pragma once

#include <braid/framework/roles.hpp>
#include <braid/stages/at_frontier.hpp>
#include <braid/stages/by_yield.hpp>
#include <braid/stages/calibrate.hpp>
#include <braid/stages/checksums.hpp>
#include <braid/stages/concolic_tracer.hpp>
#include <braid/stages/grey_concolic.hpp>
#include <braid/stages/havoc.hpp>
#include <braid/stages/input_to_state.hpp>
#include <braid/stages/numbers.hpp>
#include <braid/stages/solver.hpp>
#include <braid/stages/survey.hpp>
#include <braid/stages/sync.hpp>
#include <braid/stages/trim.hpp>

namespace braid {

template <class... Extra>
[[nodiscard]] auto default_stages(Extra... extra) {
  // clang-format off
  return Stages{
      Sync{}, Calibrate{}, Trim{}, Survey{},
      MendChecksums{ByYield{
          AtFrontier{InputToState{FindChecksums{}, PatchIntegers{}, PatchCalls{}, PatchNumerals{},
                                  SolveFunctions{}, FitLengths{}, HarvestTokens{}}},
          HavocStage{havoc_mutators()},
          std::move(extra)...,
          AtFrontier{GreyConcolicStage{}},
          AtFrontier{ConcolicTracer{}, SolverStage{Solving::frugal}}}}};
  // clang-format on
}

}  // namespace braid
