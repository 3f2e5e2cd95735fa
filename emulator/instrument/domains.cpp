#include <braid/emulator/instrument/domains.hpp>

#include <bit>
#include <ranges>

namespace braid::runtime {
namespace {

// A longjmp leaves calls that never return, so the list has to end somewhere.
constexpr std::size_t deepest_context = 256;

std::uint64_t scrambled(std::uint64_t value) {
  constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
  return (value ^ value >> 32) * golden_ratio;
}

}  // namespace

void Domains::start_run(Run& run) {
  if (wanted_.none()) return;
  for (std::size_t domain = 0; domain < wanted_.size(); ++domain) {
    if (wanted_[domain]) channel_.extras(run.job).features[domain] = {};
  }
  join_run(run.job);
}

void Domains::join_run(protocol::Job& job) {
  extras_ = &channel_.extras(job);
  history_.edges = history_.context = 0;
  history_.calls.clear();
  other_threads_.clear();
}

void Domains::switch_thread(pid_t from, pid_t to) {
  if (wanted_.any()) history_ = other_threads_.exchange(from, std::move(history_), to);
}

void Domains::add(EmulatedDomain domain, std::uint64_t feature) {
  if (extras_ == nullptr || !wants(domain)) return;
  const std::uint64_t index = scrambled(feature) >> (64 - domain_bits);
  extras_->features[static_cast<std::size_t>(domain)][index / 64] |= std::uint64_t{1} << index % 64;
}

void Domains::edge_taken(const std::uint16_t* counter) {
  const auto edge = static_cast<std::uint64_t>(counter - channel_.edge_table.counters.data());
  history_.edges = history_.edges << 16 | scrambled(edge) >> 48;
  add(EmulatedDomain::ngram, history_.edges);
  add(EmulatedDomain::context, history_.context ^ edge);
}

void Domains::called(CodeLocation site, Address return_address) {
  if (history_.calls.size() == deepest_context) return;
  history_.calls.push_back({bridge_code_address(return_address), history_.context});
  history_.context ^= scrambled(site);
}

// A return from further out ends the calls within it too, as after an exception.
void Domains::returned(Address target) {
  std::vector<Call>& calls = history_.calls;
  const auto innermost_first = calls | std::views::reverse;
  const auto call =
      std::ranges::find(innermost_first, bridge_code_address(target), &Call::return_address);
  if (call == innermost_first.end()) return;
  history_.context = call->callers_context;
  calls.erase(call.base() - 1, calls.end());
}

// As in libFuzzer's value profile: the number of bits that differ, and the size of the difference.
void Domains::compared(const Comparison& comparison) {
  if (comparison.relation == Relation::truncation) return;
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - 8 * comparison.width);
  const auto [low, high] = std::minmax({comparison.left & mask, comparison.right & mask});
  const std::uint64_t site = scrambled(comparison.site);
  add(EmulatedDomain::values, site + static_cast<std::uint64_t>(std::popcount(low ^ high)));
  add(EmulatedDomain::values, site + 128 + std::bit_width(high - low));
}

}  // namespace braid::runtime
