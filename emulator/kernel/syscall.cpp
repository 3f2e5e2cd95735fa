#include <braid/emulator/kernel/syscall.hpp>

#include <sys/stat.h>

#include <filesystem>

namespace braid::runtime {
namespace {

using Holds = BufferArg::Holds;

// The strings that the addresses from 1 up stand for, and a bit for each that is in use.
std::array<std::string, 2> substitutes;
unsigned substituted = 0;

// Ends an array of iovec with the first of its buffers that is only partly mapped.
void shorten_vector(Syscall& call, int protection) {
  const Address array = call.args[1];
  for (std::uint64_t index = 0; index < call.args[2] && call.args[2] <= IOV_MAX; ++index) {
    const std::optional<Buffer> buffer = load_buffer(array, index);
    if (!buffer || !buffer->in_user_space()) return;
    const std::uint64_t size = buffer->accessible(protection);
    if (size == buffer->size) continue;
    if (size == 0) return;
    Bytes shorter(host_bytes(array), host_bytes(array) + (2 * index + 2) * bridge_word_size);
    std::ranges::copy(GuestWord(size).bytes(), shorter.end() - bridge_word_size);
    call.substitute(1, shorter);
    call.args[2] = index + 1;
    return;
  }
}

// These calls give all or nothing, and the buffer was too short only because it has been shortened.
bool ran_into_hole(const Syscall& shortened, std::uint64_t size, Result result) {
  const Holds holds = shortened.entry.buffer.holds;
  return (holds == Holds::c_path && result == -ERANGE) ||
         (holds == Holds::directory_entries && result == -EINVAL) ||
         (holds == Holds::link_text && result == static_cast<Result>(size));
}

// QEMU makes all of a buffer writable, which has the snapshot save it and restore it. So a large
// one is cut to a little more than its file or its pipe holds.
std::uint64_t size_worth_filling(const Syscall& call) {
  constexpr std::uint64_t large = 64 << 10;
  const BufferArg& arg = call.entry.buffer;
  const std::uint64_t size = call.buffer().size;
  struct stat file{};
  if (size <= 2 * large || !arg.filled || arg.holds != Holds::data ||
      fstat(call.int_arg(0), &file) != 0) {
    return size;
  }
  const off_t held = S_ISFIFO(file.st_mode) ? fcntl(call.int_arg(0), F_GETPIPE_SZ) : file.st_size;
  return held > 0 ? std::min(size, page_ceiling(static_cast<std::uint64_t>(held)) + large) : size;
}

Result make(const Syscall& call) {
  BridgeSyscall made{call.number, {}, call.guest_number, call.narrow};
  std::ranges::copy(call.args, made.args);
  return bridge_pass_on(made);
}

// The kernel writes its results into the guest's msghdr, so that is changed in place, and put back.
Result receive_message(const Syscall& call) {
  const Address fields = call.args[1] + 2 * bridge_word_size;  // They have the form of an iovec.
  const std::optional<Buffer> given = load_buffer(fields, 0);
  if (!given) return make(call);
  const auto store = [&](Address array, std::uint64_t count) {
    return store_word(fields, array) && store_word(fields + bridge_word_size, count);
  };
  Syscall vector = call;
  vector.args = {0, given->address, given->size};
  shorten_vector(vector, PROT_WRITE);
  if (vector.args[1] == given->address || !store(vector.args[1], vector.args[2])) return make(call);
  const Result result = make(call);
  return store(given->address, given->size) ? result : -EFAULT;
}

}  // namespace

std::string PathAt::absolute() const {
  namespace fs = std::filesystem;
  std::error_code error;
  fs::path path = name != nullptr ? name : "";
  if (path.is_relative()) {
    const fs::path base =
        directory == AT_FDCWD
            ? fs::current_path(error)
            : fs::read_symlink("/proc/self/fd/" + std::to_string(directory), error);
    path = path.empty() ? base : base / path;
  }
  return path.has_filename() ? path : path.parent_path();
}

std::string_view Syscall::name() const {
  const char* known = bridge_syscall_name(guest_number);
  return known != nullptr ? known : "an unknown system call";
}

PathAt Syscall::path(std::size_t index) const {
  const PathArg& arg = entry.paths[index];
  if (arg.name == no_arg) return {};
  return {arg.directory == no_arg ? AT_FDCWD : int_arg(arg.directory),
          bridge_string(args[arg.name] + arg.offset)};
}

FileUse Syscall::use(std::size_t index) const {
  const int flags = open_flags();
  if (!entry.opens || index != 0 || (flags & O_PATH) != 0) return entry.paths[index].use;
  const bool exclusive = (flags & (O_CREAT | O_EXCL)) == (O_CREAT | O_EXCL);
  const bool writes = (flags & O_ACCMODE) != O_RDONLY || (flags & O_TRUNC) != 0;
  return {.creates = (flags & O_CREAT) != 0,
          .changes = writes && !exclusive,
          .in_place = (flags & O_TMPFILE) != O_TMPFILE,
          .needs_contents = (flags & O_TRUNC) == 0};
}

bool Syscall::follows_link(std::size_t index) const {
  if (entry.opens) {
    const int flags = open_flags();
    return (flags & O_NOFOLLOW) == 0 && (flags & (O_CREAT | O_EXCL)) != (O_CREAT | O_EXCL);
  }
  const PathArg::Link link = entry.paths[index].link;
  return (link == PathArg::Link::followed && (at_flags() & AT_SYMLINK_NOFOLLOW) == 0) ||
         (link == PathArg::Link::followed_if_asked && (at_flags() & AT_SYMLINK_FOLLOW) != 0);
}

// creat is the one call that opens a file without being given flags.
int Syscall::open_flags() const {
  if (entry.open_flags != no_arg) return int_arg(entry.open_flags);
  return entry.opens ? O_WRONLY | O_CREAT | O_TRUNC : 0;
}

// A 32-bit guest gives it in two halves, except to the oldest truncate. fallocate's comes after an
// offset in two halves, and some CPUs start a pair at an even register.
std::uint64_t Syscall::file_size() const {
  if (bridge_word_size == sizeof(std::uint64_t) || name() == "truncate")
    return args[entry.file_size];
  const bool shifted = entry.file_size > 1 || bridge_aligns_pairs();
  const std::size_t first = entry.file_size + (shifted ? 1U : 0U);
  return bridge_big_endian ? args[first] << 32 | args[first + 1]
                           : args[first] | args[first + 1] << 32;
}

void Syscall::substitute(std::size_t index, ByteView bytes) {
  constexpr Address past_red_zone = 256;
  const Address copy = (bridge_stack_pointer() - past_red_zone - bytes.size()) & ~Address{15};
  if (write_guest(copy, bytes)) args[index] = copy;
}

void Syscall::substitute_path(std::size_t index, std::string text) {
  substitutes[index] = std::move(text);
  substituted |= 1U << index;
  args[entry.paths[index].name] = index + 1;
}

char* Syscall::string_at(Address address) {
  const Address index = address - 1;
  const bool in_use = index < substitutes.size() && (substituted >> index & 1) != 0;
  return in_use ? substitutes[index].data() : nullptr;
}

void Syscall::forget_substitutes() { substituted = 0; }

// QEMU refuses a buffer unless all of it is mapped, whereas Linux copies as far as it can. That is
// what makes a length that is far too large an overflow, and not an error. A datagram is sent whole
// or not at all.
Result Syscall::pass_on() const {
  const BufferArg& arg = entry.buffer;
  if (arg.address == no_arg || entry.socket_address != no_arg) return make(*this);
  if (arg.holds == Holds::msghdr) return receive_message(*this);
  const int protection = arg.filled ? PROT_WRITE : PROT_READ;
  Syscall shortened = *this;
  if (arg.holds == Holds::iovecs) {
    shorten_vector(shortened, protection);
    return make(shortened);
  }
  const Buffer given = buffer();
  const std::uint64_t size =
      given.in_user_space()
          ? Buffer{given.address, size_worth_filling(*this)}.accessible(protection)
          : 0;
  if (size == 0 || size == given.size) return make(*this);
  shortened.args[arg.address + 1U] = size;
  const Result result = make(shortened);
  return ran_into_hole(shortened, size, result) ? -EFAULT : result;
}

}  // namespace braid::runtime
