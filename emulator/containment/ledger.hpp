// Counts the files and disk space that all the processes of a run have taken, and notes what
// they have been refused.
#pragma once

#include <braid/emulator/guest.hpp>

namespace braid::runtime {

using protocol::Quota;
using protocol::Refusal;

class Ledger {
 public:
  Ledger(protocol::Channel& channel, const protocol::Config& config)
      : channel_(channel),
        shared_(channel.containment),
        quota_(config.containment.quota),
        contained_(config.containment.on) {}

  void start_run();

  // Each of these notes the refusal if it fails.
  [[nodiscard]] bool take_file();
  [[nodiscard]] bool take_disk(std::uint64_t bytes);
  [[nodiscard]] bool has_disk(std::uint64_t bytes);

  [[nodiscard]] std::uint64_t disk_left() const;
  [[nodiscard]] bool exceeds(std::uint64_t bytes, std::uint32_t files) const {
    return shared_.disk > bytes || shared_.files > files;
  }

  // The user hears of the first of each kind, unless containment is off.
  void note(Refusal refusal, std::string_view subject = {});

 private:
  protocol::Channel& channel_;
  protocol::Containment& shared_;
  const Quota& quota_;
  bool contained_;
};

}  // namespace braid::runtime
