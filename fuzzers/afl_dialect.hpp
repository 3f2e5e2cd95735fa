// The flags and variables of afl-fuzz, so that its command lines work with `braid fuzz`.
#pragma once

#include <braid/framework/command_line/command_line.hpp>

namespace braid {

// A fuzzer with a choice of executors says what -Q does. Otherwise it is ignored.
[[nodiscard]] Dialect afl_dialect(const std::function<void()>& choose_emulator = {});

}  // namespace braid
