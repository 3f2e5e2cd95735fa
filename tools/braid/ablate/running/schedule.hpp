// Runs the trials that are still to do, as many at once as there are cores for.
#pragma once

#include <optional>
#include <vector>

#include <braid/base/process/interrupt.hpp>

#include "ablate/running/preflight.hpp"
#include "ablate/running/store.hpp"

namespace braid::ablate {

struct Record {
  Trial trial;
  std::optional<Result> result{};  // Nothing if it has not run to its end.
};

// Every trial, with the result that an earlier run has left for it, unless that was a failure.
// Throws UsageError if such a result is of another setup.
[[nodiscard]] std::vector<Record> load_records(const Experiment& experiment,
                                               const Provenance& provenance, const Store& store);

// Gives each record a result, unless it is interrupted. `jobs` is the number of commands that may
// run at once; by default, that of the free cores.
void run_missing(std::vector<Record>& records, const Provenance& provenance, const Store& store,
                 std::optional<std::uint64_t> jobs, const Interrupt& interrupt);

}  // namespace braid::ablate
