#include <braid/executors/detail/checked_records.hpp>

#include <algorithm>
#include <bit>

namespace braid::detail {

Coverage CheckedRecords::hits(Coverage shared, std::uint32_t end_edge) {
  hits_.assign(shared.begin(), shared.end());
  // Without an early exit, so that it is vectorised.
  unsigned disorder = 0;
  for (std::size_t index = 1; index < hits_.size(); ++index) {
    const auto edge_at = [&](std::size_t at) {
      return std::bit_cast<std::uint32_t>(hits_[at]) << 8;
    };
    disorder |= static_cast<unsigned>(edge_at(index - 1) >= edge_at(index));
  }
  if (hits_.empty() || disorder != 0 || hits_.front().edge == 0 || hits_.back().edge >= end_edge)
    return {};
  return hits_;
}

std::span<const Comparison> CheckedRecords::comparisons(std::span<const Comparison> shared) {
  comparisons_.assign(shared.begin(), shared.end());
  for (Comparison& comparison : comparisons_) {
    // std::has_single_bit would be a call into the compiler's library, for each of many records.
    const unsigned width = comparison.width;
    if (width != 1 && width != 2 && width != 4) comparison.width = 8;
    comparison.relation = std::min(comparison.relation, Relation::truncation);
    comparison.holds = checked(comparison.holds);
  }
  return comparisons_;
}

std::span<const CallOperands> CheckedRecords::calls(std::span<const CallOperands> shared) {
  calls_.assign(shared.begin(), shared.end());
  for (CallOperands& call : calls_) {
    for (CallOperands::Operand* operand : {&call.left, &call.right}) {
      operand->size = std::min<std::uint8_t>(operand->size, CallOperands::capacity);
      operand->constant = checked(operand->constant);
    }
  }
  return calls_;
}

}  // namespace braid::detail
