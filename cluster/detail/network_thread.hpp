// The thread that does all of a node's network work. It connects, and connects again, for as long
// as it takes; the fuzzing loop meets it only at the mailbox.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <thread>

#include <braid/cluster/detail/connection.hpp>
#include <braid/cluster/detail/mailbox.hpp>
#include <braid/cluster/detail/manifest.hpp>

namespace braid::detail::cluster {

struct ClientConfig {
  Endpoint endpoint;
  std::string server;  // For notices.
  std::string campaign;
  Manifest manifest;
  std::filesystem::path directory;
  std::size_t max_size = 0;
};

class NetworkThread {
 public:
  explicit NetworkThread(ClientConfig config);
  ~NetworkThread() { stop({}); }

  [[nodiscard]] Mailbox& mailbox() const { return *mailbox_; }

  // Lets the thread send what is left, and joins it. If that takes longer than `patience`, the
  // thread is detached.
  void stop(Mailbox::Duration patience);

 private:
  std::shared_ptr<Mailbox> mailbox_ = std::make_shared<Mailbox>();
  std::thread thread_;
};

}  // namespace braid::detail::cluster
