// The flags of the original Fuzzolic's fuzzolic.py, with the meanings that they have there.
#pragma once

#include <braid/framework/command_line/command_line.hpp>

namespace braid {

[[nodiscard]] Dialect fuzzolic_dialect();

}  // namespace braid
