// What SanitizerCoverage calls before a comparison or a switch. Most runs only count the calls,
// which is their measure of work.
#include <algorithm>
#include <limits>

#include <braid/executors/in_process/detail/code_map.hpp>
#include <braid/executors/in_process/detail/hooks.hpp>

namespace braid::detail::harness {
namespace {

constexpr std::int64_t endless = std::numeric_limits<std::int64_t>::max();

// One place in the code can give several records, each with a site of its own.
constexpr int variant_shift = 32;

// Of a larger switch, only the cases nearest to the value are logged. Reaching one reveals its
// neighbours.
constexpr std::ptrdiff_t max_cases = 16;

// Threads may race on these variables. That only makes the count inexact.
std::int64_t work_left = endless;
std::int64_t work_given = endless;
void (*on_exhausted)() = nullptr;
Channel* logging = nullptr;
std::uint32_t probed = 0;

void log(Channel& channel, const Comparison& comparison) {
  const ComparisonRequests& requests = channel.requests;
  if (requests.probe.site != 0 &&
      (comparison.site != requests.probe.site || probed++ != requests.probe.occurrence)) {
    return;
  }
  const std::uint32_t index = channel.comparisons.claimed.load(std::memory_order_relaxed);
  channel.comparisons.claimed.store(index + 1, std::memory_order_relaxed);
  if (index < requests.comparisons) channel.comparisons.records[index] = comparison;
  if (index >= requests.comparisons || requests.probe.site != 0) logging = nullptr;
}

// The compiler does not say which relation is tested, so it is logged as both an equality and an
// order. Wide numbers are taken as signed, since the branch flips at the same bound either way.
template <class Number>
[[gnu::noinline]] void log_both(Channel& channel, const void* caller, Number left, Number right) {
  using Ordered = std::conditional_t<sizeof(Number) >= 4, std::make_signed_t<Number>, Number>;
  const Relation order =
      std::is_signed_v<Ordered> ? Relation::signed_order : Relation::unsigned_order;
  const CodeLocation site = locate(caller);
  log(channel, {site, left, right, sizeof(Number), Relation::equality, left == right});
  log(channel, {site ^ 1ULL << variant_shift, left, right, sizeof(Number), order,
                static_cast<Ordered>(left) < static_cast<Ordered>(right)});
}

// `table` holds the number of cases, the width in bits, and the cases in ascending order.
[[gnu::noinline]] void log_switch(Channel& channel, const void* caller, std::uint64_t value,
                                  const std::uint64_t* table) {
  const std::uint64_t bits = std::bit_ceil(std::clamp<std::uint64_t>(table[1], 8, 64));
  const std::uint64_t mask = ~0ULL >> (64 - bits);
  const CodeLocation site = locate(caller);
  const std::uint64_t* cases = table + 2;
  const auto count = static_cast<std::ptrdiff_t>(table[0]);
  const std::ptrdiff_t shown = std::min(count, max_cases);
  const std::ptrdiff_t nearest = std::lower_bound(cases, cases + count, value) - cases;
  const std::ptrdiff_t first = std::clamp<std::ptrdiff_t>(nearest - shown / 2, 0, count - shown);
  for (std::ptrdiff_t index = first; index < first + shown; ++index) {
    const std::uint64_t wanted = cases[index] & mask;
    log(channel,
        {site ^ static_cast<std::uint64_t>(index) << variant_shift, value & mask, wanted,
         static_cast<std::uint8_t>(bits / 8), Relation::equality, (value & mask) == wanted});
  }
}

// Counts one comparison. Returns the channel if it is to be logged.
[[gnu::always_inline]] inline Channel* count() {
  if (--work_left < 0) [[unlikely]] {
    on_exhausted();
    __builtin_unreachable();
  }
  return logging;
}

template <class Number>
[[gnu::always_inline]] inline void compare(Number left, Number right) {
  if (Channel* channel = count()) [[unlikely]]
    log_both(*channel, __builtin_return_address(0), left, right);
}

template <class Bits, class Real>
[[gnu::always_inline]] inline void compare_reals(Real left, Real right) {
  if (Channel* channel = count()) [[unlikely]] {
    log(*channel, {locate(__builtin_return_address(0)), std::bit_cast<Bits>(left),
                   std::bit_cast<Bits>(right), sizeof(Real), Relation::floating, left < right});
  }
}

}  // namespace

void begin_comparisons(Channel& channel, void (*exhausted)()) {
  on_exhausted = exhausted;
  work_left = work_given = static_cast<std::int64_t>(std::min<Work>(channel.work_limit, endless));
  if (channel.requests.comparisons == 0) return;
  channel.comparisons.claimed = probed = 0;
  logging = &channel;
}

Work end_comparisons() {
  logging = nullptr;
  return static_cast<Work>(work_given) - static_cast<Work>(std::exchange(work_left, endless));
}

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

void __sanitizer_cov_trace_cmp1(std::uint8_t a, std::uint8_t b) { compare(a, b); }
void __sanitizer_cov_trace_cmp2(std::uint16_t a, std::uint16_t b) { compare(a, b); }
void __sanitizer_cov_trace_cmp4(std::uint32_t a, std::uint32_t b) { compare(a, b); }
void __sanitizer_cov_trace_cmp8(std::uint64_t a, std::uint64_t b) { compare(a, b); }

// The constant comes first.
void __sanitizer_cov_trace_const_cmp1(std::uint8_t a, std::uint8_t b) { compare(b, a); }
void __sanitizer_cov_trace_const_cmp2(std::uint16_t a, std::uint16_t b) { compare(b, a); }
void __sanitizer_cov_trace_const_cmp4(std::uint32_t a, std::uint32_t b) { compare(b, a); }
void __sanitizer_cov_trace_const_cmp8(std::uint64_t a, std::uint64_t b) { compare(b, a); }

// Only GCC has these.
void __sanitizer_cov_trace_cmpf(float a, float b) { compare_reals<std::uint32_t>(a, b); }
void __sanitizer_cov_trace_cmpd(double a, double b) { compare_reals<std::uint64_t>(a, b); }

void __sanitizer_cov_trace_switch(std::uint64_t value, const std::uint64_t* table) {
  if (Channel* channel = count()) [[unlikely]]
    log_switch(*channel, __builtin_return_address(0), value, table);
}
}
// NOLINTEND(readability-identifier-naming)

}  // namespace braid::detail::harness
