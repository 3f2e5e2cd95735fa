// Tells the user what containment has kept a target from doing.
#pragma once

#include <cstdint>
#include <string_view>

#include <braid/emulator/protocol/quota.hpp>
#include <braid/emulator/protocol/refusal.hpp>

namespace braid {
struct Session;
struct Target;
}  // namespace braid

namespace braid::executor_support {

// The limits of a contained run of this target.
[[nodiscard]] protocol::Quota quota_of(const Target& target);

// Shows the first refusal of each kind, with the flag that lifts it.
class RefusalNotices {
 public:
  explicit RefusalNotices(const Session& session) : session_(session) {}

  // `subject` is the path, the system call or the complaint, where there is one.
  void show(protocol::Refusal refusal, std::string_view subject);

  // A bit for each kind.
  [[nodiscard]] std::uint32_t shown() const { return shown_; }

 private:
  const Session& session_;
  std::uint32_t shown_ = 0;
};

}  // namespace braid::executor_support
