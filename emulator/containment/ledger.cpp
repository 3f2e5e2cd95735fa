#include <braid/emulator/containment/ledger.hpp>

namespace braid::runtime {

void Ledger::start_run() {
  shared_.files.store(0, std::memory_order_relaxed);
  shared_.disk.store(0, std::memory_order_relaxed);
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
