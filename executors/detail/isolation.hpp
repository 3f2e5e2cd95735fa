// Cuts a new child off from the fuzzer.
#pragma once

#include <optional>
#include <string>

namespace braid::detail {

// For a child, straight after fork. It goes on as from a shell, whatever the fuzzer has blocked or
// ignored, but leads a session of its own, dumps no core and dies with the fuzzer.
//
// With `output_fd`, standard output goes there and standard error is left alone. Without, the first
// is discarded and the second goes to `complaints`.
[[nodiscard]] bool isolate_child(const std::string& stdin_path, std::optional<int> output_fd,
                                 int complaints);

}  // namespace braid::detail
