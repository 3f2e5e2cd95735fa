// The other fuzzers in a sync directory, by AFL++'s conventions: each instance is a sub-folder with
// a `queue/`, and `.synced/PEER` in our own holds the number of that peer's next file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>

#include <braid/framework/bytes.hpp>

namespace braid {

class Peers {
 public:
  // Creates the sync directory if need be. If `own` lies elsewhere, links it from there, so that
  // the peers can read it. Throws UsageError if either fails.
  Peers(std::filesystem::path directory, std::filesystem::path own, std::size_t max_size);

  using Import = std::function<void(const Bytes& input, const std::string& provenance)>;

  // Calls `import` for each input that has appeared since the last time, in any session. Files that
  // are empty, too large or gone are passed over.
  void fetch(const Import& import) const;

 private:
  void fetch_from(const std::filesystem::path& peer, const Import& import) const;

  std::filesystem::path directory_;
  std::filesystem::path own_;
  std::size_t max_size_;
};

}  // namespace braid
