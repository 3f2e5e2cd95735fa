// What an instance tells its supervisor, and the socket that carries it.
#pragma once

#include <cstdint>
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
    // The last one says why the instance ends.
    interrupted,
    finished,
    found_crash,  // Under --until-crash.
    usage_error,
    disk_full,
    failure,
  };

  Kind kind = Kind::notice;
  std::string text{};
  Status status{};
  std::uint64_t session_execs = 0;
  bool exhausted = false;  // It has nothing left to try, unless a sibling finds something.

  void persist(Archive& archive);
};

class MessageSocket {
 public:
  // The two ends of one.
  [[nodiscard]] static std::pair<MessageSocket, MessageSocket> make_pair();

  MessageSocket() = default;

  // For poll. Negative once the other end has gone.
  [[nodiscard]] int fd() const { return fd_.get(); }

  // A passing status is dropped rather than waited with, so a stalled terminal slows no instance.
  void send(InstanceMessage message) const;
  // Does not wait.
  [[nodiscard]] std::optional<InstanceMessage> receive();

 private:
  explicit MessageSocket(int fd) : fd_(fd) {}

  UniqueFd fd_;
};

}  // namespace braid::framework
