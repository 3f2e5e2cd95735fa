// One member of the corpus.
#pragma once

#include <cstdint>
#include <optional>

#include <braid/base/records/execution.hpp>

namespace braid {

// An entry's place in the corpus. Small and dense, so it can index a vector. The place of a
// transient entry is given to a newer one when that tier is full.
using EntryId = std::uint32_t;

// What is known of an entry, whatever the input type.
struct EntryInfo {
  EntryId id = 0;
  std::optional<std::uint32_t> file{};  // Its number in `queue/`. A transient entry has none.
  std::uint32_t source = 0;             // The number of its nearest ancestor in `queue/`.
  std::optional<EntryId> parent{};      // If it was made from an entry of `queue/` in this session.
  std::uint32_t depth = 0;              // Generations since a seed.
  std::size_t size = 0;                 // Of the stored form.
  std::uint64_t hash = 0;               // Of the stored form.
  std::uint64_t path = 0;               // path_hash() of the run that added it.
  Work work = 0;
  std::uint64_t turns = 0;  // The turns that it has had.
  // How many edges it was the first to take, and how many were known before it.
  std::uint32_t new_edges = 0;
  std::uint32_t earlier_edges = 0;

  [[nodiscard]] bool transient() const { return !file; }
  [[nodiscard]] Work cost() const { return cost_of_runs(1, work); }  // Of running it once.
};

// A scheduler's decision: work on this entry, and spend about this many executions in each stage
// that could go on for ever.
struct Turn {
  EntryId entry = 0;
  std::uint64_t budget = 0;
};

}  // namespace braid
