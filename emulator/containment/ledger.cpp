#include <braid/emulator/containment/ledger.hpp>

#include <braid/base/process/processes.hpp>

namespace braid::runtime {
namespace {

// All but the supervisor's and the run's first. Each emulator also has a thread of its own.
std::uint32_t tasks_in_session() {
  const pid_t session = getsid(0);
  std::uint64_t tasks = 0;
  for (const pid_t process : processes_in_session(session)) {
    if (process != session) tasks += std::max<std::uint64_t>(usage_of(process).threads, 2) - 1;
  }
  return static_cast<std::uint32_t>(std::max<std::uint64_t>(tasks, 1) - 1);
}

}  // namespace

void Ledger::start_run() {
  shared_.tasks.store(0, std::memory_order_relaxed);
  shared_.files.store(0, std::memory_order_relaxed);
  shared_.disk.store(0, std::memory_order_relaxed);
}

bool Ledger::take_task() {
  // A child can go unseen, as when SIGCHLD is ignored.
  if (shared_.tasks >= Quota::tasks) shared_.tasks = tasks_in_session();
  if (shared_.tasks++ < Quota::tasks) return true;
  return_task();
  note(Refusal::tasks);
  return false;
}

bool Ledger::take_file() {
  if (shared_.files++ < Quota::files) return true;
  shared_.files = Quota::files;
  note(Refusal::disk);
  return false;
}

bool Ledger::take_disk(std::uint64_t bytes) {
  if (!has_disk(bytes)) return false;
  shared_.disk += bytes;
  return true;
}

bool Ledger::has_disk(std::uint64_t bytes) {
  if (bytes <= disk_left()) return true;
  note(Refusal::disk);
  return false;
}

std::uint64_t Ledger::disk_left() const {
  return quota_.disk - std::min(shared_.disk.load(), quota_.disk);
}

void Ledger::note(Refusal refusal, std::string_view subject) {
  if (refusal == Refusal::tasks || refusal == Refusal::disk)
    channel_.current_job().over_quota = true;
  const auto kind = static_cast<unsigned>(refusal);
  if (!contained_ || (shared_.refused >> kind & 1) != 0) return;
  shared_.subjects[kind].set(subject);
  shared_.refused |= 1U << kind;
}

}  // namespace braid::runtime
