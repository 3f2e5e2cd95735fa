#include <braid/executors/containment/socket_calls.hpp>

#include <linux/net.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <utility>

namespace braid::executor_support {
namespace {

// The call's number in i386's `socketcall`, or 0 for a call that names no other end.
int socket_call_number(const HeldCall& call) {
  constexpr std::array<std::pair<std::string_view, int>, 5> numbers = {
      {{"socket", SYS_SOCKET},
       {"connect", SYS_CONNECT},
       {"sendto", SYS_SENDTO},
       {"sendmsg", SYS_SENDMSG},
       {"sendmmsg", SYS_SENDMMSG}}};
  for (const auto& [name, number] : numbers) {
    if (call.name() == "socketcall" ? call.int_arg(0) == number : call.name() == name)
      return number;
  }
  return 0;
}

std::uint64_t socket_argument(const HeldCall& call, unsigned index) {
  if (call.name() != "socketcall") return call.arg(index);
  return call.pointer_at(call.arg(1) + index * call.pointer_size()).value_or(0);
}

// An address starts with its family, in two bytes. An abstract name starts with a zero.
bool names_path(const HeldCall& call, std::uint64_t address) {
  const int start = call.int_at(address).value_or(0);
  return (start & 0xffff) == AF_UNIX && (start & 0xff0000) != 0;
}

// A header starts with a pointer to its address. With its length, it takes eight words.
bool any_names_path(const HeldCall& call, std::uint64_t headers, std::uint64_t count) {
  for (std::uint64_t index = 0; index < std::min<std::uint64_t>(count, UIO_MAXIOV); ++index) {
    const auto address = call.pointer_at(headers + index * 8 * call.pointer_size());
    if (address && names_path(call, *address)) return true;
  }
  return false;
}

}  // namespace

bool directs_socket(const HeldCall& call) {
  return call.name() == "socketcall" || socket_call_number(call) != 0;
}

// A path is said to be missing, which is what a program expects of a service that is not running.
Verdict keep_socket_within(const HeldCall& call) {
  const int number = socket_call_number(call);
  if (number == 0) return {};
  if (number == SYS_SOCKET) {
    const auto family = static_cast<int>(socket_argument(call, 0));
    const bool is_held_in =
        family == AF_UNIX || family == AF_INET || family == AF_INET6 || family == AF_NETLINK;
    return is_held_in ? Verdict{} : -EAFNOSUPPORT;
  }
  const bool leads_out =
      number == SYS_CONNECT || number == SYS_SENDTO
          ? names_path(call, socket_argument(call, number == SYS_CONNECT ? 1 : 4))
          : any_names_path(call, socket_argument(call, 1),
                           number == SYS_SENDMMSG ? socket_argument(call, 2) : 1);
  return leads_out ? -ENOENT : Verdict{};
}

}  // namespace braid::executor_support
