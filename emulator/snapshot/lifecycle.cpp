#include <braid/emulator/snapshot/lifecycle.hpp>

#include <ranges>
#include <utility>

namespace braid::runtime {

void Lifecycle::snapshot() {
  for (Subsystem* each : subsystems_) each->snapshot();
}

void Lifecycle::start_worker(bool restorable) {
  in_run_ = true;
  restorable_ = restorable;
  for (Subsystem* each : subsystems_) each->start_worker(restorable);
}

void Lifecycle::start_run() {
  jobs_.start_clock();
  Run run{jobs_.current(), jobs_.input(), jobs_.input()};
  for (Subsystem* each : subsystems_) each->start_run(run);
}

void Lifecycle::leave_program() {
  for (Subsystem* each : subsystems_ | std::views::reverse) each->leave_program();
}

void Lifecycle::join_run() {
  in_run_ = irreversible_ = true;
  for (Subsystem* each : subsystems_) each->join_run(jobs_.current());
}

void Lifecycle::switch_thread(pid_t from, pid_t to) {
  for (Subsystem* each : subsystems_) each->switch_thread(from, to);
}

void Lifecycle::restore() {
  Restoration restoration;
  for (Subsystem* each : subsystems_ | std::views::reverse) each->restore(restoration);
  jobs_.current().restored = true;
}

void Lifecycle::clean_up() {
  for (Subsystem* each : subsystems_ | std::views::reverse) each->clean_up();
}

void Lifecycle::become_irreversible(std::string_view cause) {
  if (!in_run_ || std::exchange(irreversible_, true)) return;
  restorable_ = false;
  jobs_.current().irreversible.set(cause);
  jobs_.expect_blocking();
  for (Subsystem* each : subsystems_ | std::views::reverse) each->abandon();
}

void Lifecycle::expect_blocking() {
  if (in_run_) jobs_.expect_blocking();
}

}  // namespace braid::runtime
