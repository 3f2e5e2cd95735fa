// A finding is a run that a user wants to hear of. This type carries it from the executor to the
// output folder and the tools.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace braid {

enum class FindingKind : std::uint8_t {
  // These four are crashes.
  signal,
  sanitizer,    // A sanitizer that is built into the target has reported an error.
  panic,        // The runtime of Rust or Go has ended the program.
  exit_status,  // One of --crash-exit-code, or any exit from within a harness.

  hang,
  out_of_memory,
  oracle,  // The run ended well, and a feedback of `Report` objected to it.
};

// "signal", "exit-status". It is how files and JSON name the kind.
[[nodiscard]] std::string_view name_of(FindingKind kind);

struct Finding {
  FindingKind kind = FindingKind::signal;
  int signal = 0;  // 0 if there was none.
  int status = 0;  // For the kind exit_status.
  bool in_child = false;
  // Equal for findings with one cause. 0 if the executor does not tell causes apart.
  std::uint64_t group = 0;
  bool is_deadlock = false;  // A hang in which threads wait for one another in a cycle.
  std::string oracle{};      // The name of the feedback that has objected, if it has one.
  bool is_silent = false;    // A heap error in a run that ends well without heap checking.
  std::uint8_t passed_heap_errors = 0;  // Those that the run has made before it.

  // "SIGSEGV", "SIGABRT in a child", "panic", "exit status 42", "hang (deadlock)".
  [[nodiscard]] std::string text() const;

  friend auto operator<=>(const Finding&, const Finding&) = default;
};

}  // namespace braid
