// The shared table of edges and their counters. Any thread of any process may use it, and may be
// killed while it does, so there is no lock.
#pragma once

#include <braid/emulator/guest.hpp>

namespace braid::runtime {

// The counter of this edge and of no other. Once the table is full, new edges share one that is
// never reported.
[[nodiscard]] std::uint16_t* edge_counter(protocol::EdgeTable& table, CodeLocation from,
                                          CodeLocation to);

// Writes the counters that are not zero to `hits`, and zeroes them. Returns how many it wrote.
std::size_t collect_hits(protocol::EdgeTable& table, std::span<EdgeHit> hits);

}  // namespace braid::runtime
