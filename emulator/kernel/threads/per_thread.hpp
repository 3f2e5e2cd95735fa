// Keeps a subsystem's state for the threads that are not running. The subsystem holds the current
// thread's state itself, where that is quick to reach.
#pragma once

#include <sys/types.h>

#include <map>
#include <utility>

namespace braid::runtime {

template <class State>
class PerThread {
 public:
  // Keeps the state of `from`, and gives back that of `to`. A new thread's is the default.
  [[nodiscard]] State exchange(pid_t from, State state, pid_t to) {
    others_.insert_or_assign(from, std::move(state));
    return std::exchange(others_[to], {});
  }

  [[nodiscard]] const std::map<pid_t, State>& all() const { return others_; }
  void clear() { others_.clear(); }

 private:
  std::map<pid_t, State> others_;
};

}  // namespace braid::runtime
