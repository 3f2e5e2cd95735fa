#include <braid/executors/containment/call_broker.hpp>

#include <poll.h>
#include <sys/socket.h>

#include <array>
#include <cstring>
#include <vector>

#include <braid/base/process/descriptor_passing.hpp>
#include <braid/base/process/quiet_thread.hpp>
#include <braid/executors/containment/syscall_filter.hpp>

namespace braid::executor_support {
namespace {

struct Client {
  pid_t leader = 0;
  UniqueFd listener;
};

}  // namespace

CallBroker::CallBroker(Judge judge) : judge_(std::move(judge)) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot contain the target");
  }
  child_end_ = UniqueFd(ends[0]);
  own_end_ = UniqueFd(ends[1]);
  thread_ = quiet_thread([this] { serve(); });
}

CallBroker::~CallBroker() { shutdown(child_end_.get(), SHUT_RDWR); }

bool CallBroker::register_child(const UniqueFd& listener) const {
  return PassedDescriptor::send(child_end_, getpid(), listener, SyscallFilter::never_held);
}

void CallBroker::serve() const {
  std::vector<Client> clients;
  for (std::vector<pollfd> waits;; waits.clear()) {
    for (const Client& client : clients) waits.push_back({client.listener.get(), POLLIN, 0});
    waits.push_back({own_end_.get(), POLLIN, 0});
    if (poll(waits.data(), waits.size(), -1) < 0) continue;

    for (std::size_t index = 0; index < clients.size(); ++index) {
      Client& client = clients[index];
      if ((waits[index].revents & POLLIN) != 0) {
        const auto call = HeldCall::receive(client.listener.get());
        if (call) call->answer(judge_(*call, client.leader));
      } else if ((waits[index].revents & POLLHUP) != 0) {
        client.listener = {};  // Its last process has gone.
      }
    }
    std::erase_if(clients, [](const Client& client) { return !client.listener; });
    if (waits.back().revents == 0) continue;
    std::optional<PassedDescriptor> client = PassedDescriptor::receive(own_end_);
    if (!client) return;
    clients.push_back({client->number, std::move(client->descriptor)});
  }
}

}  // namespace braid::executor_support
