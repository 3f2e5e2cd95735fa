// Hands a descriptor to another process over a Unix socket, together with one number.
#pragma once

#include <sys/socket.h>

#include <array>
#include <cstring>
#include <optional>

#include <braid/base/files.hpp>

namespace braid {

struct PassedDescriptor {
  int number = 0;
  UniqueFd descriptor{};  // It may have none.

  // Nothing once the socket has been shut down.
  [[nodiscard]] static std::optional<PassedDescriptor> receive(const UniqueFd& socket) {
    Envelope envelope;
    if (TEMP_FAILURE_RETRY(recvmsg(socket.get(), &envelope.header, MSG_CMSG_CLOEXEC)) <= 0) {
      return std::nullopt;
    }
    int received = -1;
    if (const cmsghdr* rights = CMSG_FIRSTHDR(&envelope.header)) {
      std::memcpy(&received, CMSG_DATA(rights), sizeof received);
    }
    return PassedDescriptor{envelope.number, UniqueFd(received)};
  }

  // It allocates nothing, so a child may call it between fork and exec.
  static bool send(const UniqueFd& socket, int number, const UniqueFd& descriptor, int flags = 0) {
    Envelope envelope{.number = number};
    cmsghdr* rights = CMSG_FIRSTHDR(&envelope.header);
    *rights = {CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
    const int sent = descriptor.get();
    std::memcpy(CMSG_DATA(rights), &sent, sizeof sent);
    if (!descriptor) envelope.header.msg_controllen = 0;
    return sendmsg(socket.get(), &envelope.header, MSG_NOSIGNAL | flags) > 0;
  }

 private:
  struct Envelope {
    int number = 0;
    iovec data{&number, sizeof number};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
    msghdr header{nullptr, 0, &data, 1, control.data(), control.size(), 0};
  };
};

}  // namespace braid
