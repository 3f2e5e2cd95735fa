// Cuts a new child off from the fuzzer.
#pragma once

#include <optional>
#include <string>

namespace braid {

// Linux may share out a busy core between sessions first. A child in the fuzzer's session can then
// trade single runs with it, without each turn waiting for a slice of its own.
enum class Leads : bool { session, group };

// For a child, straight after fork. It goes on as from a shell, whatever the fuzzer has blocked or
// ignored, but has no terminal, dumps no core and dies with the fuzzer.
//
// With `output_fd`, standard output goes there and standard error is left alone. Without, the first
// is discarded and the second goes to `complaints`.
[[nodiscard]] bool isolate_child(const std::string& stdin_path, std::optional<int> output_fd,
                                 int complaints, Leads leads = Leads::session);

}  // namespace braid
