// What each system call can do to the process. A call that is not in the table is irreversible, so
// a gap in it costs speed, never correctness.
#pragma once

#include <fcntl.h>

#include <string_view>

#include <braid/emulator/guest.hpp>

namespace braid::runtime {

enum class Effect : std::uint8_t {
  irreversible,
  none,         // Or only on state that QEMU holds and the snapshot restores.
  memory,       // On the address space.
  files,        // On descriptors, and through them on the files that they are open to.
  file_system,  // On files named by path.
  signals,      // May raise a signal, or wait for one.
  clock,        // Reads the time, or sleeps.
  randomness,
  identity,  // Reads or changes who the process is.
  spawn,
  execute,
  exit,
};

struct Traits {
  using Arg = std::uint8_t;
  static constexpr Arg no_arg = 0xff;

  // A path, and the descriptor of the directory that it is relative to.
  struct PathArg {
    Arg path = no_arg;
    Arg directory = no_arg;
    std::uint8_t offset = 0;  // Of the path within what the argument points to.
  };

  // All but `effect` are indexes of arguments.
  Effect effect = Effect::irreversible;
  std::array<Arg, 2> descriptors{no_arg, no_arg};  // Whose files it reads or writes.
  std::array<PathArg, 2> paths{};
  std::array<Arg, 2> process_ids{no_arg, no_arg};
  bool may_block = false;
  bool unshareable = false;  // It makes something that workers must not inherit from the snapshot.
};

[[nodiscard]] Traits traits_of(const Syscall& call);
[[nodiscard]] std::string_view name_of(const Syscall& call);

// A path as a call gives it. `name` is null if the call has no such path, or it is unreadable.
struct PathAt {
  int directory = AT_FDCWD;
  const char* name = nullptr;
};

[[nodiscard]] PathAt path_in(const Syscall& call, Traits::PathArg arg);

// Whether the call follows a link at the end of `traits.paths[path]`.
[[nodiscard]] bool follows_link(const Syscall& call, std::size_t path);

// Whether an empty path means the directory's descriptor itself.
[[nodiscard]] bool allows_empty_path(const Syscall& call);

// Whether all that it does is to add, remove or move a name.
[[nodiscard]] bool changes_names(const Syscall& call);

// The flags of open, openat or creat; nothing for any other call.
[[nodiscard]] std::optional<int> open_flags(const Syscall& call);

}  // namespace braid::runtime
