// Starts one of Braid's fuzzers as a trial would, and has it stop at once. Only the fuzzer knows
// which flags, parts and files it accepts.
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
[[nodiscard]] Result rehearse(const Trial& trial, std::size_t member, const SampleSeed& seed,
                              const Interrupt& interrupt);

}  // namespace braid::ablate
