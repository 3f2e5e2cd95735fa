// Calls a harness's LLVMFuzzerCustomMutator and LLVMFuzzerCustomCrossOver, in the fuzzer's own
// process. While they run, LLVMFuzzerMutate calls `plain`.
#pragma once

#include <cstdint>
#include <functional>

#include <braid/base/bytes.hpp>

namespace braid::harness_mutators {

using Plain = std::function<void(Bytes& input, std::size_t max_size)>;

[[nodiscard]] bool has_mutator();
[[nodiscard]] bool has_crossover();

// Calls LLVMFuzzerInitialize here too, since the mutators may rely on it.
void initialise();

[[nodiscard]] Bytes mutate(ByteView input, std::size_t max_size, std::uint32_t seed,
                           const Plain& plain);
[[nodiscard]] Bytes cross_over(ByteView input, ByteView other, std::size_t max_size,
                               std::uint32_t seed, const Plain& plain);

}  // namespace braid::harness_mutators
