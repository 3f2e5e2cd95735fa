// The flags and variables of afl-fuzz, so that its command lines work with `braid fuzz`.
#pragma once

#include <braid/framework/command_line.hpp>

namespace braid {

[[nodiscard]] Dialect afl_dialect();

}  // namespace braid
