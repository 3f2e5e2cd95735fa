// A backup of the lasting parts of the channel, out of the target's reach. The most important are
// the edges' indexes, which the whole corpus refers to.
#pragma once

#include <vector>

#include <braid/executors/qemu/detail/shared_channel.hpp>

namespace braid::detail {

class ChannelBackup {
 public:
  // Copies the entries that have been added since the last call.
  void update(const SharedChannel& channel);

  // Whether the target has overwritten the channel.
  [[nodiscard]] bool finds_damage(const SharedChannel& channel) const;

  // Clears the channel and puts the copy back. No emulator may be using it.
  void restore(const SharedChannel& channel) const;

 private:
  std::vector<protocol::EdgeTable::Edge> edges_;
  std::vector<protocol::Module> modules_;
  std::vector<protocol::Probe> probes_;
};

}  // namespace braid::detail
