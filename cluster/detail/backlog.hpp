// The files of one of the instance's folders that the cluster has yet to be offered, oldest first.
// The folder is the only copy, so an outage of any length costs no memory and loses nothing.
#pragma once

#include <chrono>
#include <deque>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include <braid/base/archive.hpp>
#include <braid/cluster/detail/redundancy_filter.hpp>

namespace braid::detail::cluster {

class Backlog {
 public:
  struct File {
    std::filesystem::path path;
    bool to_send = true;                        // False if it came from the cluster.
    std::optional<NewCoverage> new_coverage{};  // Set once it has been run.
  };

  // The position in the folder, which is saved between sessions.
  struct Mark {
    std::string last_done;           // A file's name.
    std::uint64_t refill_below = 0;  // Imports below this are from a lost stream, and are sent.

    void persist(Archive& archive) { archive(last_done, refill_below); }
  };

  // If the marked file is not there, the folder has been replaced, and all of it waits.
  Backlog(std::filesystem::path folder, Mark mark);

  // Adds the files that have appeared.
  void scan();

  // Makes every file wait again, for a stream that has none of them.
  void start_over();

  [[nodiscard]] std::deque<File>& files() { return files_; }
  void finish_first();

  [[nodiscard]] const Mark& mark() const { return mark_; }

 private:
  using Clock = std::chrono::steady_clock;
  using Listing = std::map<std::uint64_t, File>;

  [[nodiscard]] bool may_have_changed();
  [[nodiscard]] Listing list_new() const;

  std::filesystem::path folder_;
  Mark mark_;
  std::uint64_t next_ = 0;
  std::deque<File> files_;
  std::optional<std::filesystem::file_time_type> modified_;
  Clock::time_point settled_at_;
};

}  // namespace braid::detail::cluster
