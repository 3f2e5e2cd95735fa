// Runs inputs through the harness in this very process, where a debugger or a sanitizer sees them.
#pragma once

#include <span>
#include <string>

namespace braid {

// Returns the exit status for `main`, unless the harness crashes.
int replay_in_place(int argc, char** argv, std::span<const std::string> files);

}  // namespace braid
