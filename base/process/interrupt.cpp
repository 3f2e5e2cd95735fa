#include <braid/base/process/interrupt.hpp>

namespace braid {
namespace {

volatile std::sig_atomic_t interrupted = 0;

}  // namespace

Interrupt::Interrupt() {
  interrupted = 0;
  struct sigaction action{};
  action.sa_handler = [](int) { interrupted = 1; };
  action.sa_flags = SA_RESTART;
  for (std::size_t index = 0; index < signals.size(); ++index) {
    sigaction(signals[index], &action, &previous_[index]);
    // nohup asks for a campaign that outlives its terminal.
    if (signals[index] == SIGHUP && previous_[index].sa_handler == SIG_IGN) {
      sigaction(SIGHUP, &previous_[index], nullptr);
    }
  }
}

Interrupt::~Interrupt() {
  for (std::size_t index = 0; index < signals.size(); ++index) {
    sigaction(signals[index], &previous_[index], nullptr);
  }
}

bool Interrupt::requested() const { return interrupted != 0; }

}  // namespace braid
