#include <braid/emulator/guest.hpp>

#include <sys/uio.h>

namespace braid::runtime {
namespace {

// The argument that points to a call's buffer. Its size is the next.
struct BufferArg {
  std::size_t index;
  int protection;
  bool is_vector = false;
};

std::optional<BufferArg> buffer_of(const Syscall& call) {
  switch (call.number) {
    case SYS_getcwd:
      return BufferArg{0, PROT_WRITE};
    case SYS_read:
    case SYS_pread64:
    case SYS_recvfrom:
    case SYS_getdents:
    case SYS_getdents64:
    case SYS_readlink:
      return BufferArg{1, PROT_WRITE};
    case SYS_readlinkat:
      return BufferArg{2, PROT_WRITE};
    case SYS_write:
    case SYS_pwrite64:
      return BufferArg{1, PROT_READ};
    case SYS_readv:
    case SYS_preadv:
      return BufferArg{1, PROT_WRITE, true};
    case SYS_writev:
    case SYS_pwritev:
      return BufferArg{1, PROT_READ, true};
    default:
      return std::nullopt;
  }
}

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
    std::memcpy(&shorter[shorter.size() - bridge_word_size], &size, bridge_word_size);
    call.substitute(1, shorter);
    call.args[2] = index + 1;
    return;
  }
}

// These calls give all or nothing, and the buffer was too short only because it has been shortened.
bool ran_into_hole(const Syscall& shortened, std::uint64_t size, Result result) {
  switch (shortened.number) {
    case SYS_getcwd:
      return result == -ERANGE;
    case SYS_getdents:
    case SYS_getdents64:
      return result == -EINVAL;
    case SYS_readlink:
    case SYS_readlinkat:
      return result == static_cast<Result>(size);
    default:
      return false;
  }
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
    return write_guest(fields, bytes_in(array).first(bridge_word_size)) &&
           write_guest(fields + bridge_word_size, bytes_in(count).first(bridge_word_size));
  };
  Syscall vector = call;
  vector.args = {0, given->address, given->size};
  shorten_vector(vector, PROT_WRITE);
  if (vector.args[1] == given->address || !store(vector.args[1], vector.args[2])) return make(call);
  const Result result = make(call);
  return store(given->address, given->size) ? result : -EFAULT;
}

}  // namespace

// QEMU refuses a buffer unless all of it is mapped, whereas Linux copies as far as it can. That is
// what makes a length that is far too large an overflow, and not an error.
Result Syscall::pass_on() const {
  if (number == SYS_recvmsg) return receive_message(*this);
  const std::optional<BufferArg> arg = buffer_of(*this);
  if (!arg) return make(*this);
  Syscall shortened = *this;
  if (arg->is_vector) {
    shorten_vector(shortened, arg->protection);
    return make(shortened);
  }
  const Buffer buffer{args[arg->index], args[arg->index + 1]};
  const std::uint64_t size = buffer.in_user_space() ? buffer.accessible(arg->protection) : 0;
  if (size == 0 || size == buffer.size) return make(*this);
  shortened.args[arg->index + 1] = size;
  const Result result = make(shortened);
  return ran_into_hole(shortened, size, result) ? -EFAULT : result;
}

void copy_to_new_pages(Address to, Address from, std::uint64_t size) {
  static constexpr std::array<std::uint8_t, page_size> zeros{};
  for (std::uint64_t done = 0; done < size; done += page_size) {
    const std::uint64_t part = std::min(page_size, size - done);
    const std::uint8_t* const source = host_bytes(from + done);
    if (std::memcmp(source, zeros.data(), part) != 0)
      std::memcpy(host_bytes(to + done), source, part);
  }
}

}  // namespace braid::runtime
