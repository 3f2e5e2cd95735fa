// Reads another instance's `queue/` in order, each file once, by AFL++'s conventions: the bookmark
// `.synced/PEER` in our own directory holds the number of that peer's next file.
//
// The peer may change or remove anything at any time. Files that are empty, too large or gone are
// passed over.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>

#include <braid/base/bytes.hpp>
#include <braid/framework/store/entry_name.hpp>

namespace braid::framework {

// An input from another instance's queue.
struct Import {
  Bytes input;
  std::string provenance;  // "sync:PEER,src:NUMBER".
  bool is_seed = false;
};

class PeerQueue {
 public:
  PeerQueue(const std::filesystem::path& peer, std::string name, std::filesystem::path own,
            std::size_t max_size);

  // Lists the queue, unless it has not changed.
  void look();
  // Adds a file that is known to be there, without listing the queue.
  void expect(const std::string& file_name);

  // The next file that has been seen and is `wanted`. Asking again moves the bookmark past it.
  [[nodiscard]] std::optional<Import> next(
      const std::function<bool(const EntryName&)>& wanted = {});

  // Writes the bookmark if it has moved. Two calls in quick succession may wait for the disk.
  void save_bookmark();

  // The bookmark that the fuzzer in `reader` keeps for the peer of this name, or 0 if it has none.
  [[nodiscard]] static std::uint32_t bookmark_of(const std::filesystem::path& reader,
                                                 const std::string& name);

 private:
  // Notes the unread files with numbers below `limit`. Returns one more than the highest number.
  std::uint32_t list_below(std::uint32_t limit);

  std::filesystem::path queue_;
  std::string name_;
  std::filesystem::path own_;
  std::size_t max_size_;
  std::uint32_t saved_;     // The bookmark as it is on disk,
  std::uint32_t bookmark_;  // and as it should be.
  std::uint32_t unread_;    // Ahead of it while the caller works on a file.
  std::map<std::uint32_t, std::string> waiting_;
  std::optional<std::filesystem::file_time_type> listed_as_of_;
};

}  // namespace braid::framework
