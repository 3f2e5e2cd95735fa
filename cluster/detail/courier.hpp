// The thread that does all of a node's network work. It connects, and connects again, for as long
// as it takes; the fuzzing loop meets it only at the mailbox.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <thread>

#include <braid/cluster/detail/charter.hpp>
#include <braid/cluster/detail/connection.hpp>
#include <braid/cluster/detail/mailbox.hpp>

namespace braid::detail::cluster {

struct Assignment {
  Endpoint endpoint;
  std::string server;  // For notices.
  std::string campaign;
  Charter charter;
  std::filesystem::path directory;
  std::size_t max_size = 0;
};

class Courier {
 public:
  explicit Courier(Assignment assignment);
  ~Courier() { dismiss({}); }

  [[nodiscard]] Mailbox& mailbox() const { return *mailbox_; }

  // Has it send what is left. A thread that is stuck on the network for longer is left behind.
  void dismiss(Mailbox::Duration patience);

 private:
  std::shared_ptr<Mailbox> mailbox_ = std::make_shared<Mailbox>();
  std::thread thread_;
};

}  // namespace braid::detail::cluster
