// Follows the paths through a function, to find out whether it can return. Whatever is in doubt is
// taken to return.
#pragma once

#include <map>

#include <braid/binary/disassembly/decoder.hpp>
#include <braid/binary/elf/imports.hpp>
#include <braid/executors/qemu/detail/crashes/code_file.hpp>

namespace braid::detail {

// Places are addresses, as in the file.
class ControlFlow {
 public:
  // An instruction that is on a crash's stack.
  struct Waypoint {
    std::uint64_t address = 0;
    bool is_fatal_call = false;  // Its callee is known never to return.

    friend auto operator<=>(const Waypoint&, const Waypoint&) = default;
  };

  struct Paths {
    bool can_return = true;
    bool pass_waypoint = false;
    unsigned calls = 0;
    unsigned ends_in_own_code = 0;  // Calls that never return, but for those of the runtime.
  };

  explicit ControlFlow(CodeFile& file) : file_(file) {}

  [[nodiscard]] std::optional<Instruction> decode(std::uint64_t address, bool thumb);

  // The name of the function in another file that a call or a jump leads to, if it does.
  [[nodiscard]] std::string_view imported_by(const Instruction& instruction) const;

  // Whether a direct call's target is Thumb code.
  [[nodiscard]] static bool enters_thumb(const Instruction& call);

  [[nodiscard]] Paths paths_from(std::uint64_t entry, bool thumb, Waypoint waypoint) {
    constexpr unsigned depth_of_calls = 3;
    return paths_from(entry, thumb, waypoint, depth_of_calls);
  }

 private:
  class Walk;

  [[nodiscard]] Paths paths_from(std::uint64_t entry, bool thumb, Waypoint waypoint,
                                 unsigned depth);

  CodeFile& file_;
  Decoder decoder_{file_.image()};
  Imports imports_{file_.image()};
  // The depth is a part of the key, so that no answer depends on which crash came first.
  std::map<std::tuple<std::uint64_t, Waypoint, unsigned>, Paths> known_;
};

}  // namespace braid::detail
