#include <braid/emulator/instrument/comparison_log.hpp>

#include <utility>

namespace braid::runtime {
namespace {

// As Log::claim, but without its locked instruction, which costs more than the rest of a record.
// If two processes do run at once, they lose a record, and their order never repeated anyway.
template <class T, std::uint32_t Capacity>
T* append(protocol::Log<T, Capacity>& log, std::uint32_t limit) {
  const std::uint32_t index = log.claimed.load(std::memory_order_relaxed);
  log.claimed.store(index + 1, std::memory_order_relaxed);
  return index < std::min(limit, Capacity) ? &log.items[index] : nullptr;
}

// `address` is readable.
void read_operand(CallOperands::Operand& operand, Address address, int protection) {
  operand.bytes = {};
  operand.constant = (protection & PROT_WRITE) == 0;
  operand.size = static_cast<std::uint8_t>(
      bridge_try_read(operand.bytes.data(), address, operand.bytes.size()));
}

}  // namespace

void ComparisonLog::join_run(protocol::Job& job) {
  job_ = &job;
  watch_ = job.watch;
  wants_comparisons_ = watch_.comparisons > 0;
  wants_calls_ = watch_.calls > 0;
  last_call_ = {};
  late_records_.clear();
  bridge_watch_comparisons(watch_.any() || (watches_all_ && !watch_.trace));
  choose_sites();
}

void ComparisonLog::choose_sites() {
  const CodeLocation site = wants_comparisons_ ? watch_.probe_site : bridge_no_site;
  bridge_watch_only(watches_all_ ? 0 : site, wants_calls_);
}

// A long run spends most of its time beyond the limits, and the plain translations are far faster.
void ComparisonLog::stop_if_full() {
  choose_sites();
  if (!wants_comparisons_ && !wants_calls_ && !watches_all_) bridge_stop_watching();
}

// A hot loop would fill the log, and hide all that comes after it. So in the log's second half each
// site gets only a few records. Watching is slow, so that too has an end.
bool ComparisonLog::is_left_out(CodeLocation site) {
  constexpr std::size_t table_size = 65'521;  // A prime.
  constexpr std::uint8_t records_per_site = 64;
  if (channel_.comparisons.claimed.load(std::memory_order_relaxed) < protocol::max_comparisons / 2)
    return false;
  late_records_.resize(table_size);
  std::uint8_t& records = late_records_[site % table_size];
  if (records < records_per_site) return ++records, false;
  if (++job_->unlogged_comparisons >= protocol::max_unlogged_comparisons) {
    wants_comparisons_ = false;
    stop_if_full();
  }
  return true;
}

bool ComparisonLog::add(const Comparison& comparison) {
  const bool probing = watch_.probe_site != 0;
  if (!wants_comparisons_ ||
      (probing && (comparison.site != watch_.probe_site ||
                   job_->probe_hits.fetch_add(1) != watch_.probe_occurrence))) {
    return false;
  }
  if (is_left_out(comparison.site)) return false;
  if (Comparison* record = append(channel_.comparisons, watch_.comparisons)) {
    // Field by field, because a wider read of what the caller has just written would stall.
    const std::uint64_t mask = ~std::uint64_t{0} >> (64 - 8 * comparison.width);
    const volatile Comparison& fields = comparison;
    *record = {fields.site,  fields.left & mask, fields.right & mask,
               fields.width, fields.relation,    fields.holds};
  } else if (!probing) {
    wants_comparisons_ = false;
    stop_if_full();
  }
  return probing;
}

void ComparisonLog::add_call(Address return_address, Address first, Address second,
                             std::uint64_t third) {
  if (!wants_calls_ || first < page_size || second < page_size || first == second) return;
  // A call through the PLT comes here twice, with nothing in between.
  const std::array call = {return_address, first, second};
  if (std::exchange(last_call_, call) == call) {
    last_call_ = {};
    return;
  }
  const int of_second = bridge_cached_protection(second);
  if ((of_second & PROT_READ) == 0) return;
  const int of_first = bridge_cached_protection(first);
  if ((of_first & PROT_READ) == 0) return;
  if ((bridge_cached_protection(return_address) & PROT_EXEC) == 0)
    return;  // A jump, within a function.
  CallOperands* const record = append(channel_.calls, watch_.calls);
  if (record == nullptr) {
    wants_calls_ = false;
    return stop_if_full();
  }
  record->site = modules_.location(return_address);
  read_operand(record->left, first, of_first);
  read_operand(record->right, second, of_second);
  record->third_argument = third;
}

}  // namespace braid::runtime
