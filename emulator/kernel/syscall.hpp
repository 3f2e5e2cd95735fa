// A system call of the guest's, and what the table in syscall_table.cpp says about it. Other code
// asks a call what it does, and never which number it has.
#pragma once

#include <fcntl.h>

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include <climits>

#include <braid/emulator/guest.hpp>

namespace braid::runtime {

class Runtime;
struct Syscall;

// The index of one of a call's arguments.
using Arg = std::uint8_t;
inline constexpr Arg no_arg = 0xff;

// What a call does to a file that it names.
struct FileUse {
  bool creates = false;         // It makes the file if there is none of that name.
  bool changes = false;         // It changes the file's contents, attributes or names.
  bool in_place = false;        // It changes only the contents or the attributes.
  bool takes_name = false;      // The name will no longer be that file's.
  bool needs_contents = false;  // The file's present contents outlive the call.

  [[nodiscard]] bool any() const { return creates || changes; }
};

// An argument that is a path.
struct PathArg {
  // Whether a symbolic link at its end is followed. The call's flags can overrule the first two.
  enum class Link : std::uint8_t { followed, followed_if_asked, not_followed };

  Arg name = no_arg;
  Arg directory = no_arg;  // The descriptor that it is relative to.
  FileUse use{};
  Link link = Link::followed;
  std::uint8_t offset = 0;  // Of the path within what the argument points to.
};

// An argument that points to memory which the call fills or drains. The next argument is its size.
struct BufferArg {
  enum class Holds : std::uint8_t { data, iovecs, msghdr, directory_entries, link_text, c_path };

  Arg address = no_arg;
  bool filled = false;
  Holds holds = Holds::data;
};

// An argument that says how long the call may wait.
struct TimeoutArg {
  enum class Unit : std::uint8_t { milliseconds, timeval, timespec };

  Arg arg = no_arg;
  Unit unit = Unit::milliseconds;
};

// Where a call gives the id of a process or a group.
struct GivenId {
  enum class Place : std::uint8_t { nowhere, in_result, in_memory };

  Place place = Place::nowhere;
  Arg address = no_arg;
  std::uint8_t offset = 0;
};

// One row of the table.
struct SyscallEntry {
  using Make = std::function<Result()>;

  // The subsystem that answers the call, or has the host's kernel make it.
  Result (*owner)(Runtime&, const Syscall&) = nullptr;
  // Comes first, and answers if the call is on one of the runtime's own sockets.
  Answer (*model)(Runtime&, const Syscall&) = nullptr;
  // Containment's check. If that gives an answer, the call is not made.
  Answer (*guard)(Runtime&, const Syscall&) = nullptr;
  // Stands around the call in a traced run, if the call moves symbolic data.
  Result (*tracer)(Runtime&, const Syscall&, const Make&) = nullptr;
  // Corrects the row for one call, if its arguments decide what it does.
  void (*refine)(SyscallEntry&, const Syscall&) = nullptr;

  // The roles of the arguments.
  Arg descriptor = no_arg;                   // The descriptor that the call acts on.
  std::array<Arg, 2> files{no_arg, no_arg};  // The descriptors whose files it reads or writes.
  std::array<PathArg, 2> paths{};            // A path that the call creates comes first.
  Arg open_flags = no_arg;
  Arg at_flags = no_arg;
  BufferArg buffer{};
  Arg offset = no_arg;     // In the file.
  Arg grown = no_arg;      // A descriptor whose file may become longer.
  Arg count = no_arg;      // The most bytes that it copies from one file to another.
  Arg file_size = no_arg;  // The size that it asks a file to have.
  Arg socket_address = no_arg;
  Arg message_flags = no_arg;
  TimeoutArg timeout{};
  Arg signal_mask = no_arg;
  std::array<Arg, 2> process_ids{no_arg, no_arg};
  Arg id_pair = no_arg;      // Points to two integers, of which the second is a process's id.
  Arg vdso_result = no_arg;  // Linux's vDSO answers the call by itself, and writes to this address.
  GivenId gives_id{};
  short waits_for = 0;  // The events of poll for which its first argument has to be ready.

  // What the call does.
  bool opens = false;
  bool binds = false;
  bool alters_socket = false;
  bool changes_names = false;     // It only adds, removes or moves a name.
  bool ignores_contents = false;  // It learns nothing of a file's contents, nor of its size.
  bool changes_mappings = false;
  bool allocates = false;
  bool may_block = false;
  bool uses_signals = false;     // It may raise a signal, or wait for one.
  bool takes_guest_ids = false;  // Its owner wants `process_ids` as the guest gave them.
  bool irreversible = false;     // No restore can undo it.
  bool unshareable = false;  // It makes something that workers must not inherit from the snapshot.
};

// A path as a call gives it. `name` is null if the call has no such path, or it is unreadable.
struct PathAt {
  int directory = AT_FDCWD;
  const char* name = nullptr;

  // A name that still holds after a change of directory. Its last part is not followed.
  [[nodiscard]] std::string absolute() const;
};

// It is in the host's terms, whatever the guest's CPU: see BridgeSyscall.
struct Syscall {
  int number;
  std::array<std::uint64_t, 6> args;
  int guest_number;
  bool narrow;
  SyscallEntry entry{};
  pid_t named_thread = 0;  // The guest's thread that its path under /proc has named.

  [[nodiscard]] std::string_view name() const;
  [[nodiscard]] int int_arg(std::size_t index) const { return static_cast<int>(args[index]); }

  // `index` is a position in `entry.paths`.
  [[nodiscard]] PathAt path(std::size_t index = 0) const;
  [[nodiscard]] FileUse use(std::size_t index = 0) const;
  [[nodiscard]] bool follows_link(std::size_t index = 0) const;

  // Whether an empty path means the directory's descriptor itself.
  [[nodiscard]] bool allows_empty_path() const { return (at_flags() & AT_EMPTY_PATH) != 0; }

  // Both are 0 for a call that has no such flags.
  [[nodiscard]] int open_flags() const;
  [[nodiscard]] int at_flags() const {
    return entry.at_flags == no_arg ? 0 : int_arg(entry.at_flags);
  }

  [[nodiscard]] Buffer buffer() const {
    return {args[entry.buffer.address], args[entry.buffer.address + 1U]};
  }
  [[nodiscard]] std::uint64_t file_size() const;

  // Calls visit(Buffer) for each piece of memory that holds the first `size` bytes of its data.
  void each_buffer(std::uint64_t size, auto&& visit) const {
    const bool has_header = entry.buffer.holds == BufferArg::Holds::msghdr;
    const Buffer given = has_header ? load_buffer(args[1], 1).value_or(Buffer{}) : buffer();
    if (entry.buffer.holds == BufferArg::Holds::data) {
      return visit(Buffer{given.address, std::min(given.size, size)});
    }
    for (std::uint64_t index = 0; index < std::min<std::uint64_t>(given.size, IOV_MAX); ++index) {
      std::optional<Buffer> part = load_buffer(given.address, index);
      if (!part || size == 0) return;
      part->size = std::min(part->size, size);
      size -= part->size;
      if (part->size > 0) visit(*part);
    }
  }

  // Points an argument at other bytes, which are put in free space on the caller's stack. The
  // guest's own bytes may be read-only.
  void substitute(std::size_t index, ByteView bytes);

  // The same for a path, which may be too long for the stack. The argument becomes a tiny address,
  // which QEMU turns back into the text through `string_at` until the next call.
  void substitute_path(std::size_t index, std::string text);
  [[nodiscard]] static char* string_at(Address address);  // Null for any other address.
  static void forget_substitutes();

  // Has QEMU make the call.
  [[nodiscard]] Result pass_on() const;
};

}  // namespace braid::runtime
