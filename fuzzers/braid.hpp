// The fuzzer behind `braid fuzz`.
#pragma once

namespace braid {

int braid_fuzz(int argc, const char* const* argv);

// The fuzzer that `braid_fuzz` hands over to for a program that AFL++ has instrumented.
int braid_fuzz_natively(int argc, const char* const* argv);

}  // namespace braid
