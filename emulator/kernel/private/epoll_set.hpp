// What an epoll set holds, apart from the host's kernel. It can be taken from a host's set, used
// and changed, and put into a new one.
#pragma once

#include <sys/epoll.h>

#include <functional>
#include <optional>
#include <vector>

#include <braid/emulator/guest.hpp>

namespace braid::runtime {

// Which of the `wanted` events of poll a descriptor has. Nothing if only the host could say.
using Readiness = std::function<std::optional<short>(int fd, short wanted)>;

class EpollSet {
 public:
  // Asking which edges are still to be reported would take them from other processes too, so all
  // those of a set that `may_be_shared` are reported again.
  void take_from(int fd, bool may_be_shared);

  // Every set has to get its spent entries before any gets the rest, since sets may be nested.
  void add_spent_to(int fd) const;
  void add_rest_to(int fd) const;

  // As epoll_ctl, once the descriptors are known to be good.
  [[nodiscard]] Answer control(int operation, int fd, epoll_event event);
  [[nodiscard]] bool has(int fd) const;
  void remove(int fd);

  // Those events have just happened to the files for which is_changed(fd) holds.
  void wake(short events, const std::function<bool(int)>& is_changed);

  // What a wait would report. `take` is that wait. Both give nothing if a file's state is unknown.
  [[nodiscard]] std::optional<bool> has_reports(const Readiness& readiness) const;
  [[nodiscard]] std::optional<std::vector<epoll_event>> take(std::size_t most,
                                                             const Readiness& readiness);

 private:
  struct Entry {
    int fd;
    epoll_event event;
    bool is_spent = false;  // It is edge-triggered or one-shot, and has nothing left to report.

    // Linux gives every entry EPOLLERR, and takes it from a one-shot entry that has reported.
    [[nodiscard]] bool is_disabled() const { return (event.events & EPOLLERR) == 0; }
    [[nodiscard]] std::optional<short> report(const Readiness& readiness) const {
      return is_spent ? 0 : readiness(fd, static_cast<short>(event.events));
    }
  };

  std::vector<Entry> entries_;
};

}  // namespace braid::runtime
