// The other fuzzers in a sync directory, by AFL++'s conventions: each instance is a sub-folder with
// a `queue/`. The instances of our own -j campaign are left out, since they have a faster way.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>

#include <braid/base/bytes.hpp>
#include <braid/framework/settings.hpp>
#include <braid/framework/team/peer_queue.hpp>

namespace braid {

class Peers {
 public:
  // Creates the sync directory if need be. If our output folder is not inside it, adds a link to
  // our queue there, so that the peers can read it. Throws UsageError if either step fails.
  explicit Peers(const Settings& settings);

  using Import = std::function<void(const Bytes& input, const std::string& provenance)>;

  // Calls `import` for each input that has appeared since the last time, in any session. Files that
  // are empty, too large or gone are passed over.
  void fetch(const Import& import);

 private:
  [[nodiscard]] bool is_ours(const std::filesystem::path& instance) const;

  Settings settings_;
  std::filesystem::path own_;
  std::map<std::string, framework::PeerQueue> queues_;  // By name.
};

}  // namespace braid
