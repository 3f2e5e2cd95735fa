// The projection by which a Coverage is sorted. A bit-field has no pointer to member.
#pragma once

#include <braid/base/records/coverage.hpp>

namespace braid::detail {

inline constexpr auto edge_of = [](EdgeHit hit) -> std::uint32_t { return hit.edge; };

}  // namespace braid::detail
