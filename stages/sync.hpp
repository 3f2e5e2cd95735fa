// Runs what the other fuzzers in the sync directory have found, and the files in foreign queues,
// and keeps what is new here. The others read our `queue/` in the same way.
#pragma once

#include <chrono>
#include <optional>
#include <string_view>
#include <vector>

#include <braid/framework/context.hpp>
#include <braid/framework/session.hpp>
#include <braid/stages/detail/foreign_queue.hpp>
#include <braid/stages/detail/peers.hpp>

namespace braid {

class Sync {
 public:
  static constexpr std::string_view name = "sync";

  void start(const Session& session) {
    if (!session.settings.sync.empty()) peers_.emplace(session.settings);
    for (const std::string& folder : session.settings.foreign_queues) {
      foreign_queues_.emplace_back(folder, session);
    }
  }

  void run(auto& context) {
    // Using the clock here affects nothing unless another program adds files, and then a campaign
    // cannot repeat in any case.
    if ((!peers_ && foreign_queues_.empty()) || Clock::now() < next_look_) return;
    const auto import = [&](const Bytes& stored, const std::string& provenance) {
      if (context.corpus().has_stored(content_hash(stored))) return;
      context.import(stored, Provenance{provenance});
    };
    if (peers_) peers_->fetch(import);
    for (ForeignQueue& queue : foreign_queues_) queue.fetch(import);
    next_look_ = Clock::now() + period;
  }

 private:
  using Clock = std::chrono::steady_clock;

  // Listing a large queue takes milliseconds, which is a small part of this period.
  static constexpr std::chrono::milliseconds period{500};

  std::optional<Peers> peers_;
  std::vector<ForeignQueue> foreign_queues_;
  Clock::time_point next_look_;
};

}  // namespace braid
