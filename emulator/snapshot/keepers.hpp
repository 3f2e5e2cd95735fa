// A snapshot may hold several processes, such as a shell and its pipeline. The oldest becomes the
// supervisor. Each of the others becomes a keeper, which forks and ends workers of its own when the
// supervisor tells it to. So there is always one worker for each process of the snapshot.
#pragma once

#include <functional>

#include <braid/emulator/kernel/processes/process_tree.hpp>

namespace braid::runtime {

// Forks a worker that leads a group of its own. Returns 0 in the worker.
[[nodiscard]] pid_t fork_worker(const ProcessTree& tree);

// Ends the worker, and whatever it has started.
void end_descendants(pid_t worker);

// Makes this process a keeper. Returns only in a worker. `prepare` comes before each fork, and is
// told whether a worker has run since the last.
void serve_as_keeper(const ProcessTree& tree, const std::function<void(bool)>& prepare);

// For the supervisor. It returns when every keeper has obeyed.
void order_keepers(const ProcessTree& tree, HostProcess::Order order);

// The supervisor and the keepers must have no children but their workers. So, if the guest has ever
// forked, they go on in new processes.
void leave_children_behind(const ProcessTree& tree);

// What remains for the executor's own child, once it has no guest to run. It stands for the others:
// it ends when they do, with this status, and ends them when it is told to end.
[[noreturn]] void stand_by(const ProcessTree& tree, int exit_status);

}  // namespace braid::runtime
