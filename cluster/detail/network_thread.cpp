#include <braid/cluster/detail/network_thread.hpp>

#include <algorithm>
#include <functional>
#include <random>
#include <utility>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/random.hpp>
#include <braid/base/text.hpp>
#include <braid/cluster/detail/exchange.hpp>

namespace braid::detail::cluster {
namespace {

using namespace std::chrono_literals;
using Duration = Mailbox::Duration;

// Each of these is varied at random by up to half, so that nodes do not act in step.
constexpr Duration between_rounds = 1s;
constexpr Duration between_busy_rounds = 20ms;
constexpr Duration patience_when_overtaken = 20s;

constexpr int most_rounds_between_attempts = 3;
constexpr Duration longest_flush = 4s;

class Client {
 public:
  Client(ClientConfig config, Mailbox& mailbox)
      : config_(std::move(config)),
        mailbox_(mailbox),
        exchange_(config_.directory, config_.max_size, jittered(patience_when_overtaken), mailbox) {
  }

  void run() {
    for (bool open = true; open && !refused_;) {
      bool busy = false;
      attempt([&] { busy = exchange_.round(*stream_); });
      const Duration pause =
          between_rounds * std::clamp(failures_, 1, most_rounds_between_attempts);
      open = mailbox_.sleep(jittered(busy ? between_busy_rounds : pause));
    }
    const auto deadline = Exchange::Clock::now() + longest_flush;
    const auto flush = [&] { exchange_.flush(*stream_, deadline); };
    // The server may have dropped the connection since the last round.
    if (stream_ && attempt(flush)) return;
    if (!refused_) attempt(flush);
  }

 private:
  enum class Trouble : std::uint8_t { none, outage, refusal };

  Duration jittered(Duration time) {
    return std::chrono::duration_cast<Duration>(time * (0.5 + random_.fraction()));
  }

  bool attempt(const std::function<void()>& work) {
    try {
      if (!stream_) join();
      work();
      succeed();
    } catch (const UsageError& error) {
      // A refusal stops only a node that has never joined. Any other is worth more running than
      // stopped.
      ever_joined_ ? fail(Trouble::refusal, error.what()) : refuse(error.what());
    } catch (const std::exception& error) {
      fail(Trouble::outage, error.what());
    }
    exchange_.checkpoint();
    return stream_.has_value();
  }

  void join() {
    exchange_.join(stream_.emplace(config_.endpoint, config_.campaign, config_.manifest));
    if (std::exchange(ever_joined_, true)) return;
    told_ = Trouble::none;
    announce(NetworkReport::Link::up,
             fmt::format("joined the campaign {} at {}", quoted(config_.campaign), config_.server));
  }

  void succeed() {
    failures_ = 0;
    if (std::exchange(told_, Trouble::none) == Trouble::none) return;
    announce(NetworkReport::Link::up, fmt::format("the server {} is back", config_.server));
  }

  void fail(Trouble trouble, const std::string& reason) {
    stream_.reset();
    // A connection that can be made again at once is not worth a notice.
    if (++failures_ == 1 && ever_joined_) return;
    if (trouble <= told_) return;
    told_ = trouble;
    announce(NetworkReport::Link::down,
             fmt::format("the server {} {}; fuzzing on, and finds are sent later", config_.server,
                         reason));
  }

  void refuse(const std::string& reason) {
    stream_.reset();
    refused_ = true;
    mailbox_.update_report([&](NetworkReport& report) {
      report.refusal = fmt::format("the server {} {}", config_.server, reason);
    });
  }

  void announce(NetworkReport::Link link, const std::string& notice) {
    mailbox_.update_report([&](NetworkReport& report) {
      report.link = link;
      report.notices.push_back(notice);
    });
  }

  ClientConfig config_;
  Mailbox& mailbox_;
  Random random_{std::random_device{}()};
  Exchange exchange_;
  std::optional<Stream> stream_;
  Trouble told_ = Trouble::none;  // The worst that the user has been told of.
  int failures_ = 0;              // In a row.
  bool ever_joined_ = false;
  bool refused_ = false;
};

}  // namespace

NetworkThread::NetworkThread(ClientConfig config) {
  const SignalsBlocked blocked;
  thread_ = std::thread([config = std::move(config), mailbox = mailbox_]() mutable {
    Client(std::move(config), *mailbox).run();
    mailbox->mark_finished();
  });
}

void NetworkThread::stop(Duration patience) {
  if (!thread_.joinable()) return;
  mailbox_->close(patience) ? thread_.join() : thread_.detach();
}

}  // namespace braid::detail::cluster
