// The stages of `braid fuzz` (docs/internals/hybrid.md). To add one of your own to the whole
// hybrid:
//
//   default_stages(MyStage{})
//
// It then gets its share of the work by what it finds. They need an executor with an EdgeObserver,
// a CmpObserver and a TraceObserver.
#pragma once

#include <braid/fuzzers/comparison_stages.hpp>
#include <braid/stages/bugs/check_heap.hpp>
#include <braid/stages/concolic_tracer.hpp>
#include <braid/stages/solver.hpp>

namespace braid {

template <class... Extra>
[[nodiscard]] auto default_stages(Extra... extra) {
  return Stages{comparison_stages(std::move(extra)...,
                                  AtFrontier{ConcolicTracer{}, SolverStage{Solving::frugal}}),
                CheckHeap{}};
}

}  // namespace braid
