// The thread that answers the calls which a native target's seccomp filter holds.
#pragma once

#include <functional>
#include <thread>

#include <braid/executors/containment/held_call.hpp>

namespace braid::executor_support {

class CallBroker {
 public:
  // Decides a call, in the broker's thread. `leader` is the process that the fuzzer has started.
  using Judge = std::function<Verdict(const HeldCall& call, pid_t leader)>;

  explicit CallBroker(Judge judge);
  ~CallBroker();
  CallBroker(const CallBroker&) = delete;
  CallBroker& operator=(const CallBroker&) = delete;

  // Call this in a child, between fork and exec, to send the broker its filter's listener.
  [[nodiscard]] bool register_child(const UniqueFd& listener) const;

 private:
  void serve() const;

  Judge judge_;
  UniqueFd child_end_;
  UniqueFd own_end_;
  std::jthread thread_;
};

}  // namespace braid::executor_support
