// What one node reads from the stream and writes to it, round by round.
//
// A node sends an entry only when it has run all that the stream holds. The server enforces that:
// it refuses the message of a node that has been overtaken by another's. So of the nodes that make
// the same find, one sends it, and the others learn that they need not. Crashes are sent at once.
#pragma once

#include <chrono>
#include <deque>
#include <filesystem>
#include <optional>
#include <unordered_set>

#include <braid/cluster/detail/backlog.hpp>
#include <braid/cluster/detail/mailbox.hpp>
#include <braid/cluster/detail/stream.hpp>

namespace braid::detail::cluster {

inline constexpr const char* bookmark_file = "cluster";
inline constexpr const char* bookmark_draft = ".cluster";

// How far this node has got. Without the bookmark, a node reads and offers everything again.
struct Bookmark {
  std::uint8_t version = message_version;
  std::uint64_t epoch = 0;
  std::uint64_t read = 0;  // The last sequence number that has been dealt with.
  Position latest;         // The last message known to be in the stream.
  Backlog::Mark entries;
  Backlog::Mark crashes;

  void persist(Archive& archive) { archive(version, epoch, read, latest, entries, crashes); }
};

class Exchange {
 public:
  using Clock = std::chrono::steady_clock;

  // After `patience` of being overtaken by other nodes, it sends its entries regardless.
  Exchange(std::filesystem::path directory, std::size_t max_size, Clock::duration patience,
           Mailbox& mailbox);

  // Finds this node's place in a stream that has just been opened.
  void join(Stream& stream);

  // Returns whether there is more to do right away.
  [[nodiscard]] bool round(Stream& stream);

  // Sends all that may be of use, without waiting for the loop.
  void flush(Stream& stream, Clock::time_point deadline);

  // Saves the bookmark, and tells the loop how many files wait.
  void checkpoint();

 private:
  void add_own_entries(RunRequests& requests);
  [[nodiscard]] std::uint64_t add_arrivals(Stream& stream, RunRequests& requests);
  void learn_from(const RunRequests& requests);
  void send_crashes(Stream& stream, Clock::time_point deadline);
  [[nodiscard]] bool send_entries(Stream& stream);
  bool send_first(Stream& stream, Kind kind, std::optional<std::uint64_t>& only_after);
  void note_latest(Position position);

  std::filesystem::path directory_;
  std::size_t max_size_;
  Clock::duration patience_;
  Mailbox& mailbox_;

  Bytes saved_;
  Bookmark bookmark_;
  Backlog entries_;
  Backlog crashes_;
  RedundancyFilter filter_;
  std::deque<Delivery> arrivals_;
  bool caught_up_ = false;
  std::unordered_set<std::uint64_t> known_;  // Inputs in the stream that need no run, by hash.
  std::optional<Clock::time_point> held_up_since_;
};

}  // namespace braid::detail::cluster
