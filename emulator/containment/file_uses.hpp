// What a system call does to each file that it names.
#pragma once

#include <braid/emulator/kernel/syscall_table.hpp>

namespace braid::runtime {

struct FileUse {
  bool creates = false;         // If there is nothing of that name.
  bool changes = false;         // What is there: its contents, its attributes or its name.
  bool takes_name = false;      // That name will no longer be that file's.
  bool needs_contents = false;  // They outlive the call.

  [[nodiscard]] bool any() const { return creates || changes; }
};

// For `traits.paths[path]`, or the descriptor of a call that has no path.
[[nodiscard]] FileUse use_of(const Syscall& call, const Traits& traits, std::size_t path);

// A call that can make an open file longer.
struct Growth {
  int fd;
  std::uint64_t bytes = 0;                 // That it may fill in.
  Traits::Arg count_arg = Traits::no_arg;  // Set if the call is usually given more than there is.
};

[[nodiscard]] std::optional<Growth> growth_in(const Syscall& call);

// What truncate, or fallocate, asks for.
[[nodiscard]] std::uint64_t size_asked(const Syscall& call);

}  // namespace braid::runtime
