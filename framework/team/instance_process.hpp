// A process that is one instance of a -j campaign, as its supervisor holds it.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>

#include <braid/framework/team/instance_message.hpp>

namespace braid::framework {

class InstanceProcess {
 public:
  // Forks. The child runs `body` and exits. The kernel kills it if this process dies first.
  explicit InstanceProcess(const std::function<void(MessageSocket&)>& body);
  ~InstanceProcess();
  InstanceProcess(const InstanceProcess&) = delete;
  InstanceProcess& operator=(const InstanceProcess&) = delete;

  [[nodiscard]] MessageSocket& socket() { return socket_; }

  void signal(int number) const;

  // Once it has ended, how: "died of SIGKILL".
  [[nodiscard]] std::optional<std::string> fate();

 private:
  MessageSocket socket_;
  pid_t pid_ = 0;
  std::optional<std::string> fate_;
};

}  // namespace braid::framework
