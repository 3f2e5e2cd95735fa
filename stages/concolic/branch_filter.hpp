// Decides which queries are worth solving (section 3.5 of the Fuzzolic paper, after QSYM).
//
// A query asks for the direction that a branch did not take. As published, it is new if no trace
// has met its instruction, in its calling context, after the same branches. With buckets, it is new
// if no trace has taken or asked for that direction after the same previous branch and with a
// similar hit count, or if none has in the same calling context. The state survives a resume.
#pragma once

#include <string_view>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include <braid/base/archive.hpp>
#include <braid/observers/trace_reader.hpp>

namespace braid::concolic {

class BranchFilter {
 public:
  static constexpr std::string_view name = "branch-filter";

  // The filter's state within one trace.
  struct Position {
    std::uint64_t previous = 0;  // A hash of the last branch and its direction.
    std::unordered_map<std::uint64_t, std::uint32_t> hits;
    std::unordered_set<std::uint64_t> met;  // As published: the branches so far, with contexts.
    std::uint64_t met_digest = 0;
  };

  // Returns whether the trace's next query is new, and marks it as seen.
  [[nodiscard]] bool admit(const TracedQuery& query, Position& position);
  [[nodiscard]] bool admit_as_published(const TracedQuery& query, Position& position);
  // Calls `admit` for each query of a whole trace.
  [[nodiscard]] std::vector<bool> admit(const trace::Pools& trace);

  void persist(Archive& archive) { archive(buckets_, contexts_); }

 private:
  static constexpr std::size_t size = 1 << 18;

  // Bitmaps of the hit-count buckets and calling contexts seen, indexed by hash. Allocated lazily.
  std::vector<std::uint8_t> buckets_;
  std::vector<std::uint8_t> contexts_;
};

}  // namespace braid::concolic
