// A dry run starts one of Braid's fuzzers as a trial would, and has it stop at once. That is the
// only way to check its flags, parts and files.
#pragma once

#include <string>

#include <braid/base/bytes.hpp>
#include <braid/base/process/interrupt.hpp>

#include "ablate/experiment/experiment.hpp"
#include "ablate/running/result.hpp"

namespace braid::ablate {

struct SampleSeed {
  std::string name;  // Empty if the target has no seeds.
  Bytes contents;
};

// The result has only `failure`, `versions` and `counters`. Throws Stopped.
[[nodiscard]] Result dry_run(const Trial& trial, std::size_t member, const SampleSeed& seed,
                             const Interrupt& interrupt);

}  // namespace braid::ablate
