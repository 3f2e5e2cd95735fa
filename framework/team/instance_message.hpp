// What an instance tells its supervisor, and the socket that carries it.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <utility>

#include <braid/base/archive.hpp>
#include <braid/base/files.hpp>
#include <braid/framework/status.hpp>

namespace braid::framework {

struct InstanceMessage {
  enum class Kind : std::uint8_t {
    notice,
    status,
    // An instance's last message has one of these kinds, and says why it ends.
    interrupted,
    finished,
    found_crash,  // Under --until-crash.
    usage_error,
    disk_full,
    failure,
  };

  // Runs `work`, and returns the last message, which says how it ended.
  [[nodiscard]] static InstanceMessage ending_of(const std::function<void()>& work);

  Kind kind = Kind::notice;
  std::string text{};
  Status status{};
  std::uint64_t session_execs = 0;
  bool exhausted = false;  // It has nothing left to try, unless a sibling finds something.

  void persist(Archive& archive);
};

class MessageSocket {
 public:
  // Returns the two ends of a new socket.
  [[nodiscard]] static std::pair<MessageSocket, MessageSocket> make_pair();

  MessageSocket() = default;

  // For poll. Negative once the other end has gone.
  [[nodiscard]] int fd() const { return fd_.get(); }

  // A status that is not final is dropped if the socket is full, so a stalled terminal slows no
  // instance.
  void send(InstanceMessage message) const;
  // Returns the next message, if one has arrived.
  [[nodiscard]] std::optional<InstanceMessage> receive();

 private:
  explicit MessageSocket(int fd) : fd_(fd) {}

  UniqueFd fd_;
};

}  // namespace braid::framework
