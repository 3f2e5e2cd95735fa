// Follows the paths through a function to find out whether it can return. In case of doubt, a
// function is assumed to return.
#pragma once

#include <map>

#include <braid/binary/unwinding/code_file.hpp>

namespace braid::binary {

// Places are addresses, as in the file.
class NoReturnAnalysis {
 public:
  // An instruction that the paths are expected to pass, such as one on a crash's stack.
  struct Waypoint {
    std::uint64_t address = 0;
    bool is_fatal_call = false;  // Its callee is known never to return.

    friend auto operator<=>(const Waypoint&, const Waypoint&) = default;
  };

  struct Paths {
    bool can_return = true;
    bool pass_waypoint = false;
    unsigned calls = 0;
    unsigned ends_in_own_code = 0;  // Calls that never return, except those of the runtime.
  };

  explicit NoReturnAnalysis(CodeFile& file) : file_(file) {}

  [[nodiscard]] Paths paths_from(std::uint64_t entry, bool thumb, Waypoint waypoint) {
    constexpr unsigned depth_of_calls = 3;
    return paths_from(entry, thumb, waypoint, depth_of_calls);
  }

 private:
  class Walk;

  [[nodiscard]] Paths paths_from(std::uint64_t entry, bool thumb, Waypoint waypoint,
                                 unsigned depth);

  CodeFile& file_;
  // The depth is a part of the key, so that no answer depends on which crash came first.
  std::map<std::tuple<std::uint64_t, Waypoint, unsigned>, Paths> known_;
};

}  // namespace braid::binary
