// The options of a socket. Any can be set and read back, but few have an effect. Their values
// are kept in the guest's form.
#pragma once

#include <array>
#include <optional>

#include <braid/emulator/kernel/time/guest_time.hpp>

namespace braid::runtime {

struct Socket;

class SocketOptions {
 public:
  void set(int level, int name, ByteView value);
  [[nodiscard]] std::optional<ByteView> get(int level, int name) const;
  [[nodiscard]] bool is_on(int level, int name) const;

  // How long a read may wait, if not for ever.
  [[nodiscard]] std::optional<Duration> receive_timeout() const;

 private:
  struct Option {
    int level;
    int name;
    std::uint8_t size;  // 0 if this is no option.
    std::array<std::uint8_t, 16> value;
  };

  std::array<Option, 20> options_{};
};

// setsockopt and getsockopt.
[[nodiscard]] Result set_option(Socket& socket, const Syscall& call);
[[nodiscard]] Result get_option(const Socket& socket, const Syscall& call);

}  // namespace braid::runtime
