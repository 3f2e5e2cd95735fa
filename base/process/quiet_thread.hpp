// Starts a thread that takes no signals, so that they still interrupt the fuzzer's own waits.
#pragma once

#include <csignal>
#include <thread>

namespace braid {

[[nodiscard]] std::jthread quiet_thread(auto work) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  std::jthread thread(std::move(work));
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return thread;
}

}  // namespace braid
