// Cuts a new child off from the fuzzer.
#pragma once

#include <optional>
#include <string>

namespace braid {

// What the child becomes the leader of. Linux may divide a busy core between sessions first, so a
// child that stays in the fuzzer's session can alternate with it without waiting for a time slice.
enum class Leads : bool { session, group };

// Call this in a child, straight after fork. It resets signals to their defaults, leaves the
// terminal and switches core dumps off.
//
// With `output_fd`, standard output goes there and standard error is left alone. Without it,
// standard output is discarded and standard error goes to `error_fd`.
[[nodiscard]] bool isolate_child(const std::string& stdin_path, std::optional<int> output_fd,
                                 int error_fd, Leads leads = Leads::session);

}  // namespace braid
