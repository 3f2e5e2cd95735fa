// The guest's memory for one read or write on a socket, in whichever form its call gives that.
#pragma once

#include <vector>

#include <braid/emulator/kernel/sockets/socket_address.hpp>
#include <braid/emulator/kernel/syscall.hpp>

namespace braid::runtime {

class GuestMessage {
 public:
  // Both return 0, or the call's failure. The second takes a struct msghdr.
  [[nodiscard]] Result load(const Syscall& call);
  [[nodiscard]] Result load_header(Address header);
  [[nodiscard]] static std::size_t header_size() { return 7 * std::size_t{bridge_word_size}; }

  [[nodiscard]] std::uint64_t size() const;

  // For a write. The first stops at `most` bytes, and at memory that the guest cannot read.
  [[nodiscard]] Bytes gather(std::uint64_t most) const;
  [[nodiscard]] std::uint64_t readable_size() const;
  [[nodiscard]] Result load_destination(std::optional<SocketAddress>& destination) const;

  // For a read. It fills the buffers from `offset` on, and calls stored(Address, ByteView) for each
  // piece. Like Linux, it copies as far as it can before it fails.
  [[nodiscard]] bool scatter(std::uint64_t offset, ByteView bytes, auto&& stored) const {
    for (const Buffer buffer : buffers_) {
      const std::uint64_t skipped = std::min(offset, buffer.size);
      offset -= skipped;
      const Buffer part{buffer.address + skipped, std::min(buffer.size - skipped, bytes.size())};
      if (part.size == 0) continue;
      const ByteView fitting = bytes.first(part.accessible(PROT_WRITE));
      if (fitting.empty() || !write_guest(part.address, fitting)) return false;
      stored(part.address, fitting);
      if (fitting.size() < part.size) return false;
      bytes = bytes.subspan(part.size);
    }
    return true;
  }
  // The value is in the guest's form.
  void add_control(int level, int type, ByteView value);
  // Stores the source, the flags and what has been added.
  [[nodiscard]] Result finish(const SocketAddress& source, int flags);

 private:
  [[nodiscard]] Result load_vector(Buffer vector);

  std::vector<Buffer> buffers_;
  Address header_ = 0;
  Address name_ = 0;
  std::uint64_t name_size_ = 0;  // For a read, where the size is.
  Bytes control_;
};

}  // namespace braid::runtime
