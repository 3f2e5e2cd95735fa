// Picks out of a target's standard error what it said as it failed.
#pragma once

#include <string>
#include <vector>

#include "triage/frame_names.hpp"

namespace braid {

// A sanitizer's report with names for its frames, a panic's message, or else the last few lines.
// Each line is printable. An input can forge any of it.
[[nodiscard]] std::vector<std::string> last_words_in(std::string_view error_output,
                                                     FindingKind kind, FrameNames& names);

}  // namespace braid
