#include <braid/emulator/kernel/signals/host_signals.hpp>

#include <algorithm>
#include <array>
#include <utility>

namespace braid::runtime {
namespace {

// The C library keeps it for cancelling threads, so nothing maps, blocks or handles it.
constexpr int interrupting_signal = 32;

// The host raises these for what the guest does with pipes and terminals. QEMU would let them kill
// the emulator, and nothing would be left to tell the process's parent.
constexpr std::array always_caught = {SIGPIPE, SIGHUP, SIGINT, SIGIO};

// QEMU has one handler for all signals.
struct sigaction catching() {
  struct sigaction action{};
  sigaction(SIGSEGV, nullptr, &action);
  return action;
}

}  // namespace

void HostSignals::start_program() {
  hear_of_children(false);
  for (const int signal : always_caught) {
    struct sigaction action{};
    if (sigaction(signal, nullptr, &action) == 0 && action.sa_handler == SIG_DFL)
      set_action(signal, action);
  }
  allow_interruption();
}

// The C library refuses that signal, so this starts from the kernel's form of another's action.
void HostSignals::allow_interruption() {
  struct {
    void (*handler)(int);
    std::uint64_t flags;
    void (*restorer)();
    std::uint64_t mask;
  } action{};
  syscall(SYS_rt_sigaction, SIGSEGV, nullptr, &action, sizeof action.mask);
  action.handler = [](int /*signal*/) {};
  action.flags &= ~std::uint64_t{SA_RESTART | SA_SIGINFO};
  syscall(SYS_rt_sigaction, interrupting_signal, &action, nullptr, sizeof action.mask);
}

void HostSignals::interrupt(pid_t emulator) {
  if (getsid(emulator) == getsid(0)) tgkill(emulator, emulator, interrupting_signal);
}

int HostSignals::set_action(int signal, const struct sigaction& action) {
  if (signal == SIGCHLD) return 0;
  if (deferring_) {
    std::erase_if(deferred_actions_, [&](const Action& old) { return old.signal == signal; });
    deferred_actions_.push_back({signal, action});
    return 0;
  }
  struct sigaction old{};
  const bool is_caught =
      action.sa_handler == SIG_DFL && std::ranges::count(always_caught, signal) > 0;
  const struct sigaction wanted = is_caught ? catching() : action;
  const int result = sigaction(signal, &wanted, &old);
  if (result == 0 && recording_) actions_at_snapshot_.emplace(signal, old);
  return result;
}

void HostSignals::set_mask(const sigset_t& mask) {
  if (deferring_) {
    deferred_mask_ = mask;
  } else {
    sigprocmask(SIG_SETMASK, &mask, nullptr);
  }
}

void HostSignals::snapshot() {
  sigprocmask(SIG_SETMASK, nullptr, &mask_at_snapshot_);
  recording_ = true;
}

void HostSignals::make_real() {
  if (!std::exchange(deferring_, false)) return;
  for (const Action& deferred : deferred_actions_) set_action(deferred.signal, deferred.action);
  if (deferred_mask_) set_mask(*deferred_mask_);
}

void HostSignals::abandon() {
  make_real();
  recording_ = false;
}

void HostSignals::restore(Restoration& /*restoration*/) {
  deferred_actions_.clear();
  deferred_mask_.reset();
  if (deferring_) return;

  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  const timespec no_wait{};
  while (sigtimedwait(&all, nullptr, &no_wait) > 0) {
  }
  for (const auto& [signal, action] : actions_at_snapshot_) sigaction(signal, &action, nullptr);
  actions_at_snapshot_.clear();
  sigprocmask(SIG_SETMASK, &mask_at_snapshot_, nullptr);
}

void FaultHandler::enter(int signal) {
  if (signal_ != 0) return;  // A fault within the handler does not replace the first.
  signal_ = signal;
  frame_ = bridge_stack_pointer();
  stack_bottom_ = bridge_signal_stack_bottom();
  bridge_forget_indirect_jumps();
}

void FaultHandler::check_stack() {
  if (signal_ == 0) return;
  const Address top = bridge_stack_pointer();
  if (top > frame_ || top < stack_bottom_) signal_ = 0;
}

}  // namespace braid::runtime
