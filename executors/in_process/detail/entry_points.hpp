// Calls what a harness defines, under libFuzzer's names.
#pragma once

#include <array>
#include <csignal>

#include <braid/base/bytes.hpp>

namespace braid::detail::harness {

// What a fault or an abort in the harness raises.
inline constexpr std::array fatal_signals = {SIGABRT, SIGBUS, SIGFPE, SIGILL,
                                             SIGSEGV, SIGSYS, SIGTRAP};

void initialise(int argc, char** argv);

// Calls the harness on a copy of exactly that size, so that a sanitizer sees any access beyond it.
int test_one(ByteView input);

}  // namespace braid::detail::harness
