#include <braid/emulator/instrument/comparison_log.hpp>

#include <utility>

namespace braid::runtime {
namespace {

bool readable(Address address) { return (bridge_protection(address) & PROT_READ) != 0; }

// `address` is readable.
CallOperands::Operand operand_at(Address address) {
  CallOperands::Operand operand{};
  operand.constant = (bridge_protection(address) & PROT_WRITE) == 0;
  operand.size = static_cast<std::uint8_t>(
      bridge_try_read(operand.bytes.data(), address, operand.bytes.size()));
  return operand;
}

}  // namespace

void ComparisonLog::join_run(protocol::Job& job) {
  job_ = &job;
  watch_ = job.watch;
  last_call_ = {};
  bridge_watch_comparisons(watch_.any());
}

bool ComparisonLog::add(Comparison comparison) {
  const bool probing = watch_.probe_site != 0;
  if (watch_.comparisons == 0 ||
      (probing && (comparison.site != watch_.probe_site ||
                   job_->probe_hits.fetch_add(1) != watch_.probe_occurrence))) {
    return false;
  }
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - 8 * comparison.width);
  comparison.left &= mask;
  comparison.right &= mask;
  if (Comparison* record = channel_.comparisons.claim(watch_.comparisons)) *record = comparison;
  return probing;
}

void ComparisonLog::add_call(Address return_address, Address first, Address second,
                             std::uint64_t third) {
  if (watch_.calls == 0 || channel_.calls.claimed > watch_.calls) return;
  if (first < page_size || second < page_size || first == second) return;
  // A call through the PLT comes here twice, with nothing in between.
  const std::array call = {return_address, first, second};
  if (std::exchange(last_call_, call) == call) {
    last_call_ = {};
    return;
  }
  if (!readable(first) || !readable(second)) return;
  if ((bridge_protection(return_address) & PROT_EXEC) == 0) return;  // A jump, within a function.
  if (CallOperands* record = channel_.calls.claim(watch_.calls)) {
    const MemoryLock lock;
    *record = {modules_.location(return_address), operand_at(first), operand_at(second), third};
  }
}

}  // namespace braid::runtime
