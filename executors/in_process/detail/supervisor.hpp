// The process that initialises the harness once, and then keeps one worker going.
#pragma once

#include <string>
#include <vector>

namespace braid::detail::harness {

// This program's command line.
[[nodiscard]] std::vector<std::string> own_arguments();

// Returns only in the fuzzer: not in a copy of it that was started to run the harness.
void serve_if_asked();

}  // namespace braid::detail::harness
