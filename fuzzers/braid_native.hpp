// How `braid fuzz` passes a program that AFL++ has instrumented to a fuzzer of another type.
#pragma once

#include <braid/framework/command_line/command_line.hpp>

namespace braid::detail {

struct TargetHasForkServer {};

// afl-fuzz's flags. Once they are read, and before anything has been started or written, it throws
// TargetHasForkServer if that is so and there is no -Q.
[[nodiscard]] Dialect emulator_dialect();

int fuzz_through_fork_server(int argc, const char* const* argv);

}  // namespace braid::detail
