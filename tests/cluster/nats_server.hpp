// Debian's nats-server on loopback, with a port and a store of its own.
#pragma once

#include <optional>
#include <string>

#include <braid/base/files.hpp>

#include "support/command.hpp"

namespace braid::test {

// Holds a free port, on which connections are refused until a server listens there.
class ReservedPort {
 public:
  ReservedPort();

  [[nodiscard]] std::string address() const { return "127.0.0.1:" + std::to_string(number_); }
  [[nodiscard]] bool answers() const;

  // Accepts connections, and never says a word.
  void listen_in_silence() const;

  // Waits for a client of a port that listens, so that the test can play the server. The result is
  // closed if none comes within a minute.
  [[nodiscard]] UniqueFd next_client() const;

 private:
  UniqueFd socket_;
  std::uint16_t number_ = 0;
};

class NatsServer {
 public:
  explicit NatsServer(std::string configuration = "", bool jet_stream = true);

  [[nodiscard]] std::string address() const { return port_.address(); }
  [[nodiscard]] std::string url() const { return "nats://" + address(); }
  [[nodiscard]] std::string store() const { return home_ / "store"; }

  void start();
  void kill() { process_.reset(); }

  // Stores a message as any client could, and returns once it is stored.
  void publish(const std::string& subject, std::string_view body) const;

  // How many the stream holds.
  [[nodiscard]] std::uint64_t messages_in(const std::string& stream) const;

 private:
  ReservedPort port_;
  TempDir home_;
  std::optional<Command> process_;
};

}  // namespace braid::test
