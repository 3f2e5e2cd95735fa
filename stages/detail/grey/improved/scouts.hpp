// Most bytes affect no comparison. Two runs show that, where Spawn would take ten, and one run can
// then rule out a whole range.
#pragma once

#include <cstdint>
#include <vector>

#include <braid/stages/detail/grey/grey_conc.hpp>

namespace braid::grey {

// Returns the scouts: two values that show cheaply whether a byte matters. One is next to the
// seed's `own` and likely keeps the path; the other is the farthest. The interval needs two values.
[[nodiscard]] std::vector<std::uint8_t> scouts(ByteInterval interval, std::uint8_t own);

// Adds the scouts' executions to the seed's own, and returns whether the byte has any effect. If it
// has none, the cursor moves past the bytes beyond it that have none either.
[[nodiscard]] bool scout(const GreyConc& grey_conc, Cursor cursor,
                         std::vector<Spawned>& executions);

}  // namespace braid::grey
