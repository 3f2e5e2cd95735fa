#include <braid/emulator/snapshot/keepers.hpp>

#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <system_error>

#include <braid/base/process/processes.hpp>
#include <braid/emulator/kernel/signals/host_signals.hpp>

namespace braid::runtime {
namespace {

using Order = HostProcess::Order;

// How often a process that waits for another makes sure that it is still there.
constexpr timespec order_poll{0, 20'000'000};

constexpr auto no_order = static_cast<std::uint32_t>(Order::none);

pid_t fork_emulator() {
  const pid_t child = bridge_fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot fork a worker");
  return child;
}

// The host's orphans become this process's children, even those that have left their group.
void end_children() {
  while (waitpid(-1, nullptr, WNOHANG) >= 0) {
    for (const pid_t process : descendants_of(getpid())) kill(process, SIGKILL);
    while (waitpid(-1, nullptr, WNOHANG) > 0) {
    }
  }
}

}  // namespace

pid_t fork_worker(const ProcessTree& tree) {
  const pid_t worker = fork_emulator();
  setpgid(worker, worker);
  if (worker == 0) prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (worker != 0) tree.host_of(tree.own()).id = worker;
  return worker;
}

void end_descendants(pid_t worker) {
  kill(-worker, SIGKILL);
  while (waitpid(-worker, nullptr, 0) > 0) {
  }
  end_children();
}

void serve_as_keeper(const ProcessTree& tree, const std::function<void(bool)>& prepare) {
  protocol::Signal& order = tree.host_of(tree.own()).order;
  for (pid_t worker = 0;;) {
    while (order == no_order) {
      if (order.wait(no_order, &order_poll) != ETIMEDOUT) continue;
      while (waitpid(-1, nullptr, WNOHANG) > 0) {
      }
      if (!is_gone(tree.table().first_emulator)) continue;
      end_children();
      _exit(0);
    }
    if (order == static_cast<std::uint32_t>(Order::fork_worker)) {
      prepare(worker != 0);
      worker = fork_worker(tree);
      if (worker == 0) return;
    } else if (worker != 0) {
      end_descendants(worker);
    }
    order.store(no_order);
    order.wake();
  }
}

void order_keepers(const ProcessTree& tree, Order order) {
  if (!tree.snapshot_has_others()) return;
  const auto given = static_cast<std::uint32_t>(order);
  for (const ProcessRecord& process : tree.records()) {
    if (!process.in_snapshot || &process == &tree.own()) continue;
    HostProcess& host = tree.host_of(process);
    host.order.store(given);
    host.order.wake();
    while (host.order == given) {
      if (host.order.wait(given, &order_poll) == ETIMEDOUT && is_gone(host.keeper)) _exit(1);
    }
  }
}

void leave_children_behind(const ProcessTree& tree) {
  HostProcess& host = tree.host_of(tree.own());
  host.order.store(no_order);
  if (const pid_t successor = tree.records().size() > 1 ? fork_emulator() : 0) {
    host.id = successor;
    if (getpid() == tree.table().first_emulator) stand_by(tree, 0);
    _exit(0);
  }
  host.id = host.keeper = getpid();
}

void stand_by(const ProcessTree& tree, int exit_status) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  HostSignals::hear_of_children(true);
  prctl(PR_SET_PDEATHSIG, SIGTERM);
  closefrom(0);

  sigset_t awaited;
  sigemptyset(&awaited);
  sigaddset(&awaited, SIGCHLD);
  sigaddset(&awaited, SIGTERM);
  for (pid_t supervisor = 0;;) {
    pid_t ended = 0;
    while ((ended = waitpid(-1, nullptr, WNOHANG)) > 0 && ended != supervisor) {
    }
    if (ended != 0) break;
    const int signal = sigwaitinfo(&awaited, nullptr);
    if (tree.leader().in_snapshot) supervisor = tree.host_of(tree.leader()).keeper;
    if (signal != SIGTERM) continue;
    // The supervisor removes the run's files.
    if (supervisor <= 0 || getsid(supervisor) != getpid() || kill(supervisor, SIGTERM) != 0) break;
  }
  end_children();
  _exit(exit_status);
}

}  // namespace braid::runtime
