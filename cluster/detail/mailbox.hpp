// All that the fuzzing loop and the courier's thread share. Only the courier ever waits on it,
// until the campaign ends.
#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include <braid/base/bytes.hpp>
#include <braid/base/records/coverage.hpp>

namespace braid::detail::cluster {

// An input that the courier wants run.
struct Trial {
  Bytes input;
  std::string provenance{};         // Empty for one of this node's own entries.
  std::vector<EdgeHit> coverage{};  // The answer.
};
using Trials = std::vector<Trial>;

// What has happened since the loop last looked.
struct News {
  enum class Link : std::uint8_t { connecting, up, down };

  std::vector<std::string> notices;
  std::uint64_t sent = 0;
  std::uint64_t withheld = 0;
  std::uint64_t rejected = 0;

  // These last.
  Link link = Link::connecting;
  std::uint64_t waiting = 0;
  std::optional<std::string> refusal;
};

class Mailbox {
 public:
  using Duration = std::chrono::steady_clock::duration;

  // For the courier. Both waits return early, and false, once the mailbox is closed.

  [[nodiscard]] bool have_run(Trials& trials);
  [[nodiscard]] bool rest(Duration time);
  [[nodiscard]] bool closed() const;
  void sign_off();

  void tell(auto&& change) {
    const std::scoped_lock lock(mutex_);
    change(news_);
  }

  // For the loop.

  [[nodiscard]] Trials take_trials();
  void return_trials(Trials trials);
  [[nodiscard]] News take_news();

  // Returns whether the courier signed off in this time.
  [[nodiscard]] bool close(Duration patience);

 private:
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Trials to_run_;
  Trials run_;
  News news_;
  bool closed_ = false;
  bool signed_off_ = false;
};

}  // namespace braid::detail::cluster
