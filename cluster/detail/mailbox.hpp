// All that the fuzzing loop and the network thread share. Only the network thread waits on it,
// until the campaign ends.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <braid/base/bytes.hpp>
#include <braid/base/records/coverage.hpp>

namespace braid::detail::cluster {

// An input that the network thread wants the loop to run.
struct RunRequest {
  Bytes input;
  std::string provenance{};         // Empty for one of this node's own entries.
  std::vector<EdgeHit> coverage{};  // Filled in by the loop.
};
using RunRequests = std::vector<RunRequest>;

// What has happened since the loop last looked.
struct NetworkReport {
  enum class Link : std::uint8_t { connecting, up, down };

  std::vector<std::string> notices;
  std::uint64_t sent = 0;
  std::uint64_t withheld = 0;
  std::uint64_t rejected = 0;

  // These are the present state, and are not reset by reading.
  Link link = Link::connecting;
  std::uint64_t waiting = 0;
  std::optional<std::string> refusal;
};

class Mailbox {
 public:
  using Duration = std::chrono::steady_clock::duration;

  // For the network thread. Both waits return false as soon as the mailbox is closed.

  [[nodiscard]] bool wait_for_runs(RunRequests& requests) {
    std::unique_lock lock(mutex_);
    if (requests.empty()) return !closed_;
    to_run_ = std::move(requests);
    changed_.wait(lock, [this] { return closed_ || !run_.empty(); });
    requests = std::exchange(run_, {});
    return !requests.empty();
  }

  [[nodiscard]] bool sleep(Duration time) {
    std::unique_lock lock(mutex_);
    return !changed_.wait_for(lock, time, [this] { return closed_; });
  }

  [[nodiscard]] bool closed() const {
    const std::scoped_lock lock(mutex_);
    return closed_;
  }

  void mark_finished() {
    const std::scoped_lock lock(mutex_);
    finished_ = true;
    changed_.notify_all();
  }

  void update_report(auto&& change) {
    const std::scoped_lock lock(mutex_);
    change(report_);
  }

  // For the loop.

  [[nodiscard]] RunRequests take_requests() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(to_run_, {});
  }

  void return_requests(RunRequests requests) {
    const std::scoped_lock lock(mutex_);
    run_ = std::move(requests);
    changed_.notify_all();
  }

  [[nodiscard]] NetworkReport take_report() {
    const std::scoped_lock lock(mutex_);
    NetworkReport report = report_;
    report_.notices.clear();
    report_.sent = report_.withheld = report_.rejected = 0;
    return report;
  }

  // Asks the network thread to finish, and returns whether it did so in this time.
  [[nodiscard]] bool close(Duration patience) {
    std::unique_lock lock(mutex_);
    closed_ = true;
    changed_.notify_all();
    return changed_.wait_for(lock, patience, [this] { return finished_; });
  }

 private:
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  RunRequests to_run_;
  RunRequests run_;
  NetworkReport report_;
  bool closed_ = false;
  bool finished_ = false;
};

}  // namespace braid::detail::cluster
