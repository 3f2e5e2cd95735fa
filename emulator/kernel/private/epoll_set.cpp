#include <braid/emulator/kernel/private/epoll_set.hpp>

#include <poll.h>

#include <algorithm>
#include <cinttypes>
#include <fstream>

namespace braid::runtime {

void EpollSet::take_from(int fd, bool may_be_shared) {
  entries_.clear();
  std::ifstream information("/proc/self/fdinfo/" + std::to_string(fd));
  for (std::string line; std::getline(information, line);) {
    int file = 0;
    std::uint32_t events = 0;
    std::uint64_t data = 0;
    if (std::sscanf(line.c_str(), "tfd: %d events: %x data: %" SCNx64, &file, &events, &data) == 3)
      entries_.push_back({file, {events, {.u64 = data}}, (events & EPOLLERR) == 0});
  }
  // The kernel lists them by their addresses, which differ from one start to the next.
  std::ranges::stable_sort(entries_, {}, &Entry::fd);
  if (may_be_shared) return;
  std::vector<epoll_event> pending(entries_.size() + 1);
  const int count = epoll_wait(fd, pending.data(), static_cast<int>(pending.size()), 0);
  pending.resize(static_cast<std::size_t>(std::max(count, 0)));
  for (Entry& entry : entries_) {
    const auto is_it = [&](const epoll_event& each) {
      return each.data.u64 == entry.event.data.u64;
    };
    if ((entry.event.events & EPOLLET) != 0 && std::ranges::none_of(pending, is_it))
      entry.is_spent = true;
  }
}

// A new entry reports what is ready already, so this takes that report. That is also the only way
// to disable a one-shot entry, which therefore asks for whatever event its file has.
void EpollSet::add_spent_to(int fd) const {
  if (std::ranges::none_of(entries_, &Entry::is_spent)) return;
  for (Entry entry : entries_) {
    if (!entry.is_spent) continue;
    pollfd state{entry.fd, POLLIN | POLLOUT, 0};
    if (entry.is_disabled() && poll(&state, 1, 0) > 0) entry.event.events |= EPOLLIN | EPOLLOUT;
    epoll_ctl(fd, EPOLL_CTL_ADD, entry.fd, &entry.event);
  }
  std::vector<epoll_event> reports(entries_.size());
  epoll_wait(fd, reports.data(), static_cast<int>(reports.size()), 0);
}

void EpollSet::add_rest_to(int fd) const {
  for (Entry entry : entries_) {
    if (!entry.is_spent) epoll_ctl(fd, EPOLL_CTL_ADD, entry.fd, &entry.event);
  }
}

Answer EpollSet::control(int operation, int fd, epoll_event event) {
  constexpr std::uint32_t exclusive = EPOLLEXCLUSIVE;  // It has rules of its own.
  const auto found = std::ranges::find(entries_, fd, &Entry::fd);
  const bool is_there = found != entries_.end();
  if (((event.events | (is_there ? found->event.events : 0)) & exclusive) != 0) return std::nullopt;
  event.events |= EPOLLERR | EPOLLHUP;
  switch (operation) {
    case EPOLL_CTL_ADD:
      if (!is_there) entries_.push_back({fd, event});
      return is_there ? -EEXIST : 0;
    case EPOLL_CTL_MOD:
      if (is_there) *found = {fd, event};
      return is_there ? 0 : -ENOENT;
    case EPOLL_CTL_DEL:
      remove(fd);
      return is_there ? 0 : -ENOENT;
    default:
      return -EINVAL;
  }
}

bool EpollSet::has(int fd) const { return std::ranges::count(entries_, fd, &Entry::fd) > 0; }

void EpollSet::remove(int fd) {
  std::erase_if(entries_, [&](const Entry& entry) { return entry.fd == fd; });
}

void EpollSet::wake(short events, const std::function<bool(int)>& is_changed) {
  for (Entry& entry : entries_) {
    const bool cares = (entry.event.events & static_cast<std::uint16_t>(events)) != 0;
    if (entry.is_spent && cares && is_changed(entry.fd)) entry.is_spent = false;
  }
}

std::optional<bool> EpollSet::has_reports(const Readiness& readiness) const {
  bool has_any = false;
  for (const Entry& entry : entries_) {
    const std::optional<short> events = entry.report(readiness);
    if (!events) return std::nullopt;
    has_any = has_any || *events != 0;
  }
  return has_any;
}

// Those that have reported go to the back, so that a short list starves none of the others.
std::optional<std::vector<epoll_event>> EpollSet::take(std::size_t most,
                                                       const Readiness& readiness) {
  if (!has_reports(readiness)) return std::nullopt;
  std::vector<epoll_event> reports;
  auto entry = entries_.begin();
  for (std::size_t left = entries_.size(); left > 0 && reports.size() < most; --left) {
    const auto events = static_cast<std::uint16_t>(*entry->report(readiness));
    if (events == 0) {
      ++entry;
      continue;
    }
    reports.push_back({events, entry->event.data});
    entry->is_spent = (entry->event.events & (EPOLLET | EPOLLONESHOT)) != 0;
    if ((entry->event.events & EPOLLONESHOT) != 0) entry->event.events &= EPOLLET | EPOLLONESHOT;
    std::rotate(entry, entry + 1, entries_.end());
  }
  return reports;
}

}  // namespace braid::runtime
