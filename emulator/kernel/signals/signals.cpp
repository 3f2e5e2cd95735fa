#include <braid/emulator/kernel/signals/signals.hpp>

#include <bit>

#include <braid/emulator/runtime.hpp>

namespace braid::runtime {
namespace {

constexpr std::size_t longest_queue = 4096;

constexpr SignalSet stopping =
    set_of(SIGSTOP) | set_of(SIGTSTP) | set_of(SIGTTIN) | set_of(SIGTTOU);
constexpr SignalSet unblockable = set_of(SIGKILL) | set_of(SIGSTOP);
constexpr SignalSet ignored_by_default =
    set_of(SIGCHLD) | set_of(SIGURG) | set_of(SIGWINCH) | set_of(SIGCONT);

bool is_ignored(int signal) {
  const BridgeDisposition disposition = bridge_disposition(signal);
  return disposition == bridge_signal_ignored ||
         (disposition == bridge_signal_default && (set_of(signal) & ignored_by_default) != 0);
}

// QEMU keeps the mask as one of the host's, which has no room for the last few real-time signals.
SignalSet beyond_host(SignalSet signals) {
  SignalSet beyond = 0;
  for (int signal = bridge_structures.last_signal; bridge_host_signal(signal) == 0; --signal)
    beyond |= set_of(signal);
  return signals & beyond;
}

// To a set that QEMU has just stored.
void add_signals(Address set, SignalSet signals) {
  if (signals != 0) bridge_store_signals(set, load_signals(set).value_or(0) | signals);
}

// A real-time signal is queued each time that it is sent, unless a timer sends it.
void enqueue(std::vector<GuestSignal>& queue, const GuestSignal& signal) {
  const bool repeats = std::ranges::any_of(queue, [&](const GuestSignal& old) {
    return old.number() == signal.number() && (signal.number() < first_real_time_signal ||
                                               (signal.code() == SI_TIMER && old == signal));
  });
  if (!repeats && queue.size() < longest_queue) queue.push_back(signal);
}

}  // namespace

Result Signals::kill(const Syscall& call) {
  const pid_t whom = call.int_arg(0);
  // Even without containment, a guest may not signal every process that the user owns.
  if (whom == -1) return -EPERM;
  if (whom == Identity::guest_parent_pid && call.int_arg(1) == 0) return 0;
  if (whom > 0) return send_to_process(call, 1, SI_USER);
  if (whom != 0 && whom > -Identity::guest_pid) return runtime_.host_signals.call(call);

  const ProcessRecord& own = runtime_.tree.own();
  const pid_t group = whom == 0 ? own.group : -std::max(whom, -INT_MAX);
  Result result = -ESRCH;
  for (ProcessRecord& process : runtime_.tree.records()) {
    if (process.state != ProcessRecord::State::none && process.group == group && &process != &own) {
      result = send_by(call, 1, SI_USER, process, nullptr);
    }
  }
  return own.group == group ? send_by(call, 1, SI_USER, runtime_.tree.own(), nullptr) : result;
}

Result Signals::send_to_process(const Syscall& call, Arg number, int code) {
  const pid_t id = call.int_arg(0);
  if (id < Identity::guest_pid) return runtime_.host_signals.call(call);
  ProcessRecord* process =
      runtime_.scheduler.find(id) != nullptr ? &runtime_.tree.own() : runtime_.tree.find(id);
  return process != nullptr ? send_by(call, number, code, *process, nullptr) : -ESRCH;
}

// A signal for a thread of another process goes to that process as a whole.
Result Signals::send_to_thread(const Syscall& call, Arg first, bool with_info) {
  const int code = with_info ? SI_QUEUE : SI_TKILL;
  const bool names_own = first == 0 || call.int_arg(0) == runtime_.tree.own().id;
  Thread* thread = names_own ? runtime_.scheduler.find(call.int_arg(first)) : nullptr;
  if (thread != nullptr) return send_by(call, first + 1, code, runtime_.tree.own(), thread);
  return first == 1 && names_own ? -ESRCH : send_to_process(call, first + 1, code);
}

Result Signals::send_by(const Syscall& call, Arg number, int code, ProcessRecord& process,
                        Thread* thread) {
  const int signal = call.int_arg(number);
  if (!is_signal(signal)) return signal == 0 ? 0 : -EINVAL;
  std::optional info = GuestSignal(signal, code, runtime_.tree.own().id,
                                   static_cast<int>(runtime_.process.identity.uid()));
  if (code == SI_QUEUE) info = GuestSignal::load(call.args[number + 1U]);
  if (!info) return -EFAULT;
  info->set_number(signal);
  if (&process != &runtime_.tree.own()) {
    runtime_.scheduler.end_turn();
    return runtime_.tree.post(process, info->posted()) ? 0 : -EAGAIN;
  }
  Crashes::raising(signal);
  // A signal that kills takes effect at once, before its sender can go on to exit.
  if (thread == nullptr) thread = choose_thread(signal);
  const bool for_other = thread != nullptr && thread != &runtime_.scheduler.current();
  const SignalSet spared = stopping | ignored_by_default | unblockable |
                           (for_other ? runtime_.scheduler.refused_by(*thread) |
                                            (thread->wait ? thread->wait->awaited : 0)
                                      : 0);
  if (for_other && bridge_disposition(signal) == bridge_signal_default &&
      (set_of(signal) & spared) == 0) {
    bridge_interrupt();
    runtime_.monitor.end_by_signal(signal);
  } else {
    send(*info, thread);
  }
  return 0;
}

// Ignoring a signal discards it even where it is blocked.
Result Signals::sigaction(const Syscall& call) {
  const Result result = call.pass_on();
  const int signal = call.int_arg(0);
  if (result != 0 || call.args[1] == 0 || !is_ignored(signal)) return result;
  const auto is_it = [&](const GuestSignal& each) { return each.number() == signal; };
  std::erase_if(state_.for_process, is_it);
  for (Thread& thread : runtime_.scheduler.threads()) std::erase_if(thread.signals, is_it);
  return result;
}

SignalSet Signals::blocked() const {
  return bridge_blocked_signals() | runtime_.scheduler.current().blocked_beyond_host;
}

Result Signals::sigprocmask(const Syscall& call) {
  const std::optional<SignalSet> given =
      call.args[1] != 0 ? load_signals(call.args[1]) : std::nullopt;
  const Result result = call.pass_on();
  if (result != 0 || !call.name().starts_with("rt_")) return result;
  SignalSet& beyond = runtime_.scheduler.current().blocked_beyond_host;
  if (call.args[2] != 0) add_signals(call.args[2], beyond);
  if (!given) return result;
  const SignalSet asked = beyond_host(*given);
  const int how = call.int_arg(0);
  beyond = how == SIG_SETMASK ? asked : (how == SIG_BLOCK ? beyond | asked : beyond & ~asked);
  return result;
}

// A handler that has been left by a jump never returns, so the oldest frames are dropped.
void Signals::entered_handler(int signal) {
  constexpr std::size_t most_frames = 32;
  Thread& thread = runtime_.scheduler.current();
  if (thread.handlers.size() == most_frames) thread.handlers.erase(thread.handlers.begin());
  thread.handlers.push_back({bridge_stack_pointer(), thread.blocked_beyond_host});
  thread.blocked_beyond_host |= beyond_host(bridge_blocked_by_handler(signal));
}

// On x86, the return has taken up to two words off the handler's stack.
Result Signals::sigreturn(const Syscall& call) {
  Thread& thread = runtime_.scheduler.current();
  for (std::size_t index = thread.handlers.size(); index-- > 0;) {
    const HandlerFrame frame = thread.handlers[index];
    if (bridge_stack_pointer() - frame.stack_pointer > 2 * bridge_word_size) continue;
    thread.blocked_beyond_host = frame.blocked_beyond_host;
    thread.handlers.resize(index);
    break;
  }
  return call.pass_on();
}

// Linux prefers the first thread.
Thread* Signals::choose_thread(int signal) {
  for (Thread& thread : runtime_.scheduler.threads()) {
    if (!thread.exited && (runtime_.scheduler.refused_by(thread) & set_of(signal)) == 0)
      return &thread;
  }
  return nullptr;
}

void Signals::send(const GuestSignal& signal, Thread* thread) {
  const SignalSet number = set_of(signal.number());
  if (thread == nullptr) thread = choose_thread(signal.number());
  const bool refused = thread == nullptr || (runtime_.scheduler.refused_by(*thread) & number) != 0;
  if (signal.number() == SIGSTOP) return stop(SIGSTOP);
  if (signal.number() == SIGKILL) return runtime_.monitor.end_unobserved(SIGKILL);
  if (refused && (number & state_.left_to_host) != 0) {
    runtime_.files.make_real();  // A signalfd is about to get ready.
    return leave_to_host(signal.posted());
  }
  enqueue(thread != nullptr ? thread->signals : state_.for_process, signal);
  if (!refused) thread->parked = false;
}

// Only something outside could continue a process that is alone.
void Signals::stop(int signal) {
  if (!runtime_.tree.has_others()) {
    ::kill(getpid(), SIGSTOP);
  } else {
    runtime_.tree.stop(runtime_.tree.own(), signal);
  }
}

void Signals::leave_to_host(const protocol::PostedSignal& signal) {
  siginfo_t info{};
  info.si_signo = bridge_host_signal(signal.number);
  info.si_code = bridge_for_guest(bridge_signal_codes, signal.code);  // QEMU leaves it as it is.
  info.si_pid = signal.sender;
  info.si_uid = static_cast<uid_t>(signal.user);
  info.si_value = std::bit_cast<sigval>(signal.value);
  runtime_.host_signals.make_real();
  ::syscall(SYS_rt_sigqueueinfo, getpid(), info.si_signo, &info);
}

// The host sends these two to the thread whose call has caused them.
void Signals::arrived_from_host(const GuestSignal& signal) {
  const bool from_own_call = signal.number() == SIGPIPE || signal.number() == SIGXFSZ;
  send(signal, from_own_call ? &runtime_.scheduler.current() : nullptr);
}

void Signals::keep_sigpipe() {
  if ((blocked() & set_of(SIGPIPE) & ~state_.left_to_host) == 0) return;
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, SIGPIPE);
  const timespec no_wait{};
  if (::sigtimedwait(&only, nullptr, &no_wait) == SIGPIPE) arrived_from_host({SIGPIPE, SI_USER});
}

// Signals stay pending, but the thread that holds them is about to be made anew.
void Signals::leave_program() {
  for (const GuestSignal& signal : std::exchange(runtime_.scheduler.current().signals, {})) {
    enqueue(state_.for_process, signal);
  }
}

bool Signals::any_pending() const {
  return !state_.for_process.empty() || !runtime_.scheduler.current().signals.empty();
}

// The lowest number comes first, and a thread's own signals before the process's.
std::optional<GuestSignal> Signals::take(SignalSet among) {
  for (std::vector<GuestSignal>* queue :
       {&runtime_.scheduler.current().signals, &state_.for_process}) {
    const auto rank = [&](const GuestSignal& signal) {
      return (set_of(signal.number()) & among) != 0 ? signal.number() : INT_MAX;
    };
    const auto first = std::ranges::min_element(*queue, {}, rank);
    if (first == queue->end() || rank(*first) == INT_MAX) continue;
    const GuestSignal signal = *first;
    queue->erase(first);
    return signal;
  }
  return std::nullopt;
}

std::optional<GuestSignal> Signals::take_unblocked(SignalSet mask) {
  std::optional<GuestSignal> signal = take(~mask);
  while (signal && is_ignored(signal->number())) signal = take(~mask);
  return signal;
}

Answer Signals::interruption() {
  if (!any_pending()) return std::nullopt;
  Thread& thread = runtime_.scheduler.current();
  const std::optional<GuestSignal> signal = take_unblocked(thread.wait->mask.value_or(blocked()));
  if (!signal) return std::nullopt;
  thread.signals.insert(thread.signals.begin(), *signal);
  thread.mask_of_last_call = thread.wait->mask;
  const BridgeDisposition disposition = bridge_disposition(signal->number());
  const bool restarts =
      disposition == bridge_signal_default ||
      (disposition == bridge_signal_handled_with_restart && thread.wait->restarts);
  return restarts ? bridge_restart : -EINTR;
}

void Signals::deliver() {
  while (any_pending() && runtime_.scheduler.may_run() && !runtime_.monitor.run_over()) {
    const std::optional<SignalSet> mask =
        std::exchange(runtime_.scheduler.current().mask_of_last_call, {});
    const std::optional<GuestSignal> signal = take_unblocked(mask.value_or(blocked()));
    if (!signal) return;
    bridge_interrupt();
    if (bridge_disposition(signal->number()) != bridge_signal_default) {
      bridge_enter_handler(&*signal, mask ? &*mask : nullptr);
      if (mask) {
        runtime_.scheduler.current().blocked_beyond_host =
            beyond_host(*mask | bridge_blocked_by_handler(signal->number()));
      }
    } else if ((set_of(signal->number()) & stopping) != 0) {
      stop(signal->number());
    } else {
      runtime_.monitor.end_by_signal(signal->number());
    }
    if (!runtime_.monitor.run_over()) bridge_check_signals();
  }
}

Result Signals::sigpending(const Syscall& call) {
  const Result result = runtime_.host_signals.call(call);
  if (failed(result)) return result;
  SignalSet pending = 0;
  for (const auto* queue : {&runtime_.scheduler.current().signals, &state_.for_process}) {
    for (const GuestSignal& signal : *queue) pending |= set_of(signal.number());
  }
  // The oldest form of the call has room for only 32.
  add_signals(call.args[0], call.name().starts_with("rt_") ? pending : pending & UINT32_MAX);
  return result;
}

Result Signals::sigtimedwait(const Syscall& call) {
  Scheduler& scheduler = runtime_.scheduler;
  const std::optional<SignalSet> awaited = load_signals(call.args[0]);
  std::optional<Duration> timeout;
  if (!awaited) return -EFAULT;
  if (const Result failure = TimeFormat::timespec(call).load_if_given(call.args[2], timeout))
    return failure;

  if (const std::optional<GuestSignal> signal = take(*awaited)) {
    return call.args[1] == 0 || signal->store(call.args[1]) ? signal->number() : -EFAULT;
  }
  Wait& wait = scheduler.wait(timeout);
  wait.awaited = *awaited;
  if (runtime_.process.clock.runs_freely()) {  // The host keeps a signal that is blocked.
    Syscall at_once = call;
    at_once.substitute(2, bytes_in(timespec{}));
    if (const Result result = runtime_.host_signals.call(at_once); result != -EAGAIN) return result;
    wait.looks_again = true;
  }
  return scheduler.block().value_or(-EAGAIN);
}

Result Signals::sigsuspend(const Syscall& call) {
  if (!call.name().starts_with("rt_")) return runtime_.host_signals.call(call);
  const std::optional<SignalSet> mask = load_signals(call.args[0]);
  if (!mask) return -EFAULT;
  runtime_.scheduler.wait().mask = mask;
  return *runtime_.scheduler.block();
}

Result Signals::pause(const Syscall& /*call*/) {
  runtime_.scheduler.wait();
  return *runtime_.scheduler.block();
}

// The descriptor is the host's, so the host has to hold the signals that it reads.
Result Signals::signalfd(const Syscall& call) {
  const Result result = runtime_.files.call(call);
  if (failed(result)) return result;
  state_.left_to_host |= load_signals(call.args[1]).value_or(0);
  const SignalSet held = state_.left_to_host & blocked();
  while (const std::optional<GuestSignal> signal = take(held))
    send(*signal, &runtime_.scheduler.current());
  return result;
}

}  // namespace braid::runtime
