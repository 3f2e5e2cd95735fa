#include <braid/emulator/kernel/sockets/guest_message.hpp>

namespace braid::runtime {
namespace {

// The fields of a struct msghdr. Each has a word's room.
enum class Field : std::uint8_t { name, name_size, vector, count, control, control_size, flags };

Address field_of(Address header, Field field) {
  return header + static_cast<Address>(field) * bridge_word_size;
}

}  // namespace

Result GuestMessage::load(const Syscall& call) {
  using Holds = BufferArg::Holds;
  const Holds holds = call.entry.buffer.holds;
  if (holds == Holds::msghdr) return load_header(call.args[1]);
  if (holds == Holds::iovecs) return load_vector(call.buffer());
  buffers_ = {call.buffer()};
  // A 32-bit CPU's send and recv have only four arguments.
  if (call.entry.message_flags != no_arg && call.name() != "send" && call.name() != "recv") {
    name_ = call.args[4];
    name_size_ = call.args[5];
  }
  return call.buffer().in_user_space() ? 0 : -EFAULT;
}

Result GuestMessage::load_header(Address header) {
  if (!bridge_can_access(header, header_size(), PROT_READ)) return -EFAULT;
  header_ = header;
  name_ = *load_word(field_of(header, Field::name));
  name_size_ = field_of(header, Field::name_size);
  return load_vector(*load_buffer(field_of(header, Field::vector), 0));
}

Result GuestMessage::load_vector(Buffer vector) {
  if (vector.size > IOV_MAX) return header_ != 0 ? -EMSGSIZE : -EINVAL;
  for (std::uint64_t index = 0; index < vector.size; ++index) {
    const std::optional<Buffer> buffer = load_buffer(vector.address, index);
    if (!buffer || !buffer->in_user_space()) return -EFAULT;
    buffers_.push_back(*buffer);
  }
  return 0;
}

std::uint64_t GuestMessage::size() const {
  std::uint64_t total = 0;
  for (const Buffer buffer : buffers_) total += buffer.size;
  return total;
}

std::uint64_t GuestMessage::readable_size() const {
  std::uint64_t total = 0;
  for (const Buffer buffer : buffers_) {
    const std::uint64_t part = buffer.size > 0 ? buffer.accessible(PROT_READ) : 0;
    total += part;
    if (part < buffer.size) break;
  }
  return total;
}

Bytes GuestMessage::gather(std::uint64_t most) const {
  Bytes bytes;
  most = std::min(most, readable_size());
  for (const Buffer buffer : buffers_) {
    const std::uint8_t* const start = host_bytes(buffer.address);
    bytes.insert(bytes.end(), start, start + std::min(buffer.size, most - bytes.size()));
  }
  return bytes;
}

Result GuestMessage::load_destination(std::optional<SocketAddress>& destination) const {
  const std::uint64_t size = header_ != 0 ? *load_guest<socklen_t>(name_size_) : name_size_;
  return name_ != 0 && size != 0 ? destination.emplace().load(name_, size) : 0;
}

// A struct cmsghdr is a word for the length, the level and the type.
void GuestMessage::add_control(int level, int type, ByteView value) {
  const std::uint64_t length = bridge_word_size + sizeof level + sizeof type + value.size();
  const GuestWord first(length);
  const std::array kind =
      guest_order(std::array{bridge_for_guest(bridge_socket_levels, level), type});
  for (const ByteView part : {first.bytes(), bytes_in(kind), value}) {
    control_.insert(control_.end(), part.begin(), part.end());
  }
  control_.resize((control_.size() + bridge_word_size - 1) / bridge_word_size * bridge_word_size);
}

Result GuestMessage::finish(const SocketAddress& source, int flags) {
  if (const Result failure = name_ != 0 ? source.store(name_, name_size_) : 0) return failure;
  if (header_ == 0) return 0;
  const std::optional<Buffer> room = load_buffer(field_of(header_, Field::control), 0);
  if (!room) return -EFAULT;
  // Only whole messages are kept. The length of each fits in its lowest byte.
  std::uint64_t used = 0;
  while (used < control_.size()) {
    const std::uint64_t length = control_[used + (bridge_big_endian ? bridge_word_size - 1 : 0)];
    if (room->address == 0 || used + length > room->size) break;
    used = std::min(used + (length + bridge_word_size - 1) / bridge_word_size * bridge_word_size,
                    room->size);
  }
  if (used + bridge_word_size < control_.size()) flags |= MSG_CTRUNC;
  const bool stored = (used == 0 || write_guest(room->address, ByteView(control_).first(used))) &&
                      store_word(field_of(header_, Field::control_size), used) &&
                      store_guest(field_of(header_, Field::flags), flags);
  return stored ? 0 : -EFAULT;
}

}  // namespace braid::runtime
