// The executor's end of probes: it sends the observers' probes to the emulator, and sorts each
// run's hits by observer. The target may have written anything to their log, so all of it is
// checked.
#pragma once

#include <braid/framework/session.hpp>
#include <braid/observers/probes.hpp>

namespace braid::protocol {
struct Job;
}

namespace braid::detail {

class SharedChannel;

class ProbeExchange {
 public:
  // Observers are numbered in the order in which their probes are added.
  void add(const std::vector<Probe>& probes);

  // Before the emulator starts. Throws UsageError if the probes do not fit.
  void send(const SharedChannel& channel) const;

  void receive(const SharedChannel& channel, const protocol::Job& job, const Session& session) {
    if (!probes_.empty()) read_log(channel, job, session);
  }

  // Valid until the next are received.
  [[nodiscard]] std::span<const ProbeHit> hits(std::size_t observer) const {
    return hits_[observer];
  }

  void warn_of_unmatched(const SharedChannel& channel, const Session& session,
                         std::string_view loaded_modules) const;

 private:
  struct Owned {
    Probe probe;
    std::size_t observer;
    std::size_t position;
  };

  void read_log(const SharedChannel& channel, const protocol::Job& job, const Session& session);

  std::vector<Owned> probes_;
  std::vector<std::vector<ProbeHit>> hits_;
  Bytes bytes_;
  bool warned_of_overflow_ = false;
};

}  // namespace braid::detail
