// A folder in which another program leaves inputs, under any names. A file is read when it appears
// and whenever it changes. `.synced/` records the versions read, so a resume skips them.
#pragma once

#include <chrono>
#include <filesystem>
#include <string>
#include <unordered_set>
#include <vector>

#include <braid/framework/session.hpp>
#include <braid/stages/detail/peers.hpp>

namespace braid {

class ForeignQueue {
 public:
  // The folder need not exist yet.
  ForeignQueue(std::filesystem::path folder, const Session& session);

  // Calls `import` for each file that is new or has changed. It may put off listing a large folder.
  void fetch(const Peers::Import& import);

 private:
  using Clock = std::chrono::steady_clock;

  void read(const std::filesystem::path& file, const Peers::Import& import) const;
  void remember(const std::vector<std::uint64_t>& versions) const;

  std::filesystem::path folder_;
  const Session* session_;
  std::string name_;
  std::filesystem::path record_;
  std::unordered_set<std::uint64_t> known_versions_;
  Clock::time_point next_listing_;
};

}  // namespace braid
