// A process that is one instance of a -j campaign, as its supervisor holds it.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>

#include <braid/framework/team/dispatch.hpp>

namespace braid::detail {

class InstanceProcess {
 public:
  // Forks. The child runs `body` and exits. The kernel kills it if this process dies first.
  explicit InstanceProcess(const std::function<void(DispatchSocket&)>& body);
  ~InstanceProcess();
  InstanceProcess(const InstanceProcess&) = delete;
  InstanceProcess& operator=(const InstanceProcess&) = delete;

  [[nodiscard]] DispatchSocket& socket() { return socket_; }

  void signal(int number) const;

  // Once it has ended, how: "died of SIGKILL".
  [[nodiscard]] std::optional<std::string> fate();

 private:
  DispatchSocket socket_;
  pid_t pid_ = 0;
  std::optional<std::string> fate_;
};

}  // namespace braid::detail
