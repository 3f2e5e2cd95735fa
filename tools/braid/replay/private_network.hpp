// A network namespace in which a native server and its peer meet. Nothing in it can reach the
// machine's network, or clash with its ports. Without privileges it is in a user namespace too.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

#include <braid/base/files.hpp>
#include <braid/base/process/child_process.hpp>

namespace braid {

class PrivateNetwork {
 public:
  // Its loopback interface also has `address`, which is numeric or empty. Throws std::system_error.
  explicit PrivateNetwork(const std::string& address);
  PrivateNetwork(const PrivateNetwork&) = delete;
  PrivateNetwork& operator=(const PrivateNetwork&) = delete;
  // Kills the members, since a daemon may have left its process group.
  ~PrivateNetwork();

  // Call this in a child, between fork and exec. That makes it a member.
  [[nodiscard]] bool enter() const;

  [[nodiscard]] std::vector<pid_t> members() const;

  // A socket in the namespace that does not block. Throws std::system_error.
  [[nodiscard]] UniqueFd socket(int domain, int type) const;

  // The rows of one of the namespace's tables in /proc/net, each as its words.
  [[nodiscard]] std::vector<std::vector<std::string>> table(const std::string& name) const;

 private:
  UniqueFd requests_;
  std::optional<ChildProcess> holder_;  // Lives in the namespace, and makes its sockets.
  UniqueFd users_;                      // Only if there is a user namespace.
  UniqueFd network_;
};

}  // namespace braid
