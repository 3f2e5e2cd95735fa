// Asks for a size that wraps round or is cut short. The program then allocates little, and goes on
// to handle as much as the operands say.
#pragma once

#include <optional>

#include <braid/observers/trace_reader.hpp>

namespace braid::concolic {

// The condition that the record `size` is less than its sums and products would be in whole
// numbers. Nothing if they never can differ, or do already. It follows the trace's records,
// since a simplified expression has lost the bits that overflow.
[[nodiscard]] std::optional<solvers::Expr> wrap_of(trace::NodeId size, const trace::Pools& pools,
                                                   TraceReader& reader, solvers::Seed& seed);

}  // namespace braid::concolic
