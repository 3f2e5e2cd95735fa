#include <braid/cluster/detail/mailbox.hpp>

#include <utility>

namespace braid::detail::cluster {

bool Mailbox::have_run(Trials& trials) {
  std::unique_lock lock(mutex_);
  if (trials.empty()) return !closed_;
  to_run_ = std::move(trials);
  changed_.wait(lock, [this] { return closed_ || !run_.empty(); });
  trials = std::exchange(run_, {});
  return !trials.empty();
}

bool Mailbox::rest(Duration time) {
  std::unique_lock lock(mutex_);
  return !changed_.wait_for(lock, time, [this] { return closed_; });
}

bool Mailbox::closed() const {
  const std::scoped_lock lock(mutex_);
  return closed_;
}

void Mailbox::sign_off() {
  const std::scoped_lock lock(mutex_);
  signed_off_ = true;
  changed_.notify_all();
}

Trials Mailbox::take_trials() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(to_run_, {});
}

void Mailbox::return_trials(Trials trials) {
  const std::scoped_lock lock(mutex_);
  run_ = std::move(trials);
  changed_.notify_all();
}

News Mailbox::take_news() {
  const std::scoped_lock lock(mutex_);
  News news = news_;
  news_.notices.clear();
  news_.sent = news_.withheld = news_.rejected = 0;
  return news;
}

bool Mailbox::close(Duration patience) {
  std::unique_lock lock(mutex_);
  closed_ = true;
  changed_.notify_all();
  return changed_.wait_for(lock, patience, [this] { return signed_off_; });
}

}  // namespace braid::detail::cluster
