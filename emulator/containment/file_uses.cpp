#include <braid/emulator/containment/file_uses.hpp>

namespace braid::runtime {
namespace {

constexpr FileUse new_name{.creates = true};
constexpr FileUse alteration{.changes = true, .needs_contents = true};

FileUse use_by_open(int flags) {
  if ((flags & O_PATH) != 0) return {};
  const bool exclusive = (flags & (O_CREAT | O_EXCL)) == (O_CREAT | O_EXCL);
  const bool writes = (flags & O_ACCMODE) != O_RDONLY || (flags & O_TRUNC) != 0;
  return {.creates = (flags & O_CREAT) != 0,
          .changes = writes && !exclusive,
          .needs_contents = (flags & O_TRUNC) == 0};
}

std::uint64_t size_of_buffers(Address vector, std::uint64_t count) {
  std::uint64_t total = 0;
  for (std::uint64_t index = 0; index < std::min<std::uint64_t>(count, IOV_MAX); ++index) {
    total += std::min<std::uint64_t>(load_buffer(vector, index).value_or(Buffer{}).size, INT_MAX);
  }
  return total;
}

// A 32-bit guest gives it in two halves.
std::uint64_t wide_arg(const Syscall& call, std::size_t low) {
  return call.args[low] | call.args[low + 1] << 32;
}

}  // namespace

FileUse use_of(const Syscall& call, const Traits& traits, std::size_t path) {
  if (const auto flags = open_flags(call)) return path == 0 ? use_by_open(*flags) : FileUse{};
  switch (call.number) {
    case SYS_rename:
    case SYS_renameat:
    case SYS_renameat2:
      return {.creates = path == 0, .changes = true, .takes_name = true, .needs_contents = true};
    case SYS_link:
    case SYS_linkat:
      return path == 0 ? new_name : alteration;
    case SYS_unlink:
    case SYS_unlinkat:
    case SYS_rmdir:
      return {.changes = path == 0, .takes_name = true};
    default:
      if (path != 0) return {};
      if (changes_names(call)) return new_name;
      return traits.effect == Effect::file_system ? alteration : FileUse{};
  }
}

std::optional<Growth> growth_in(const Syscall& call) {
  const int fd = call.int_arg(0);
  switch (call.number) {
    case SYS_write:
    case SYS_pwrite64:
      return Growth{fd, call.args[2]};
    case SYS_writev:
    case SYS_pwritev:
    case SYS_pwritev2:
      return Growth{fd, size_of_buffers(call.args[1], call.args[2])};
    case SYS_ftruncate:
      return Growth{fd};
    case SYS_fallocate:
      return Growth{fd, size_asked(call)};
    case SYS_sendfile:
      return Growth{fd, 1, 3};
    case SYS_splice:
    case SYS_copy_file_range:
      return Growth{call.int_arg(2), 1, 4};
    default:
      return std::nullopt;
  }
}

std::uint64_t size_asked(const Syscall& call) {
  const bool halves = bridge_word_size < sizeof(std::uint64_t) && name_of(call) != "truncate";
  if (call.number == SYS_fallocate) return halves ? wide_arg(call, 4) : call.args[3];
  // ARM starts a pair at an even register.
  return halves ? wide_arg(call, std::string_view(bridge_cpu_name) == "arm" ? 2 : 1) : call.args[1];
}

}  // namespace braid::runtime
