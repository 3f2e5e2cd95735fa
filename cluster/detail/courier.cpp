#include <braid/cluster/detail/courier.hpp>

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

// Each of these is spread by half its length either way, so that nodes do not act in step.
constexpr Duration between_rounds = 1s;
constexpr Duration between_busy_rounds = 20ms;
constexpr Duration patience_when_overtaken = 20s;

constexpr int most_rounds_between_attempts = 3;
constexpr Duration longest_farewell = 4s;

class Route {
 public:
  Route(Assignment assignment, Mailbox& mailbox)
      : assignment_(std::move(assignment)),
        mailbox_(mailbox),
        exchange_(assignment_.directory, assignment_.max_size, about(patience_when_overtaken),
                  mailbox) {}

  void follow() {
    for (bool open = true; open && !refused_;) {
      bool busy = false;
      attempt([&] { busy = exchange_.round(*stream_); });
      const Duration pause =
          between_rounds * std::clamp(failures_, 1, most_rounds_between_attempts);
      open = mailbox_.rest(about(busy ? between_busy_rounds : pause));
    }
    const auto deadline = Exchange::Clock::now() + longest_farewell;
    const auto flush = [&] { exchange_.flush(*stream_, deadline); };
    // The server may have dropped the connection since the last round.
    if (stream_ && attempt(flush)) return;
    if (!refused_) attempt(flush);
  }

 private:
  enum class Trouble : std::uint8_t { none, outage, refusal };

  Duration about(Duration time) {
    return std::chrono::duration_cast<Duration>(time * (0.5 + random_.fraction()));
  }

  bool attempt(const std::function<void()>& work) {
    try {
      if (!stream_) join();
      work();
      succeed();
    } catch (const UsageError& error) {
      // Once it has been part of the campaign, a node is worth more running than stopped.
      ever_joined_ ? fail(Trouble::refusal, error.what()) : refuse(error.what());
    } catch (const std::exception& error) {
      fail(Trouble::outage, error.what());
    }
    exchange_.take_stock();
    return stream_.has_value();
  }

  void join() {
    exchange_.join(
        stream_.emplace(assignment_.endpoint, assignment_.campaign, assignment_.charter));
    if (std::exchange(ever_joined_, true)) return;
    told_ = Trouble::none;
    announce(News::Link::up, fmt::format("joined the campaign {} at {}",
                                         quoted(assignment_.campaign), assignment_.server));
  }

  void succeed() {
    failures_ = 0;
    if (std::exchange(told_, Trouble::none) == Trouble::none) return;
    announce(News::Link::up, fmt::format("the server {} is back", assignment_.server));
  }

  void fail(Trouble trouble, const std::string& reason) {
    stream_.reset();
    // A connection that can be made again at once is not worth a notice.
    if (++failures_ == 1 && ever_joined_) return;
    if (trouble <= told_) return;
    told_ = trouble;
    announce(News::Link::down, fmt::format("the server {} {}; fuzzing on, and finds are sent later",
                                           assignment_.server, reason));
  }

  void refuse(const std::string& reason) {
    stream_.reset();
    refused_ = true;
    mailbox_.tell([&](News& news) {
      news.refusal = fmt::format("the server {} {}", assignment_.server, reason);
    });
  }

  void announce(News::Link link, const std::string& notice) {
    mailbox_.tell([&](News& news) {
      news.link = link;
      news.notices.push_back(notice);
    });
  }

  Assignment assignment_;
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

Courier::Courier(Assignment assignment) {
  const SignalsBlocked blocked;
  thread_ = std::thread([assignment = std::move(assignment), mailbox = mailbox_]() mutable {
    Route(std::move(assignment), *mailbox).follow();
    mailbox->sign_off();
  });
}

void Courier::dismiss(Duration patience) {
  if (!thread_.joinable()) return;
  mailbox_->close(patience) ? thread_.join() : thread_.detach();
}

}  // namespace braid::detail::cluster
