// Which queries are worth a solver's time (section 3.5 of the Fuzzolic paper, after QSYM).
//
// A branch's other way is new if no trace has gone that way, or asked to, from the same previous
// branch and about as often; or if none has in the same calling context. It lasts across resumes.
#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include <braid/base/archive.hpp>
#include <braid/observers/trace_reader.hpp>

namespace braid::concolic {

class BranchFilter {
 public:
  static constexpr std::string_view name = "branch-filter";

  // How far one trace has come.
  struct Position {
    std::uint64_t previous = 0;  // The way that its last branch went.
    std::unordered_map<std::uint64_t, std::uint32_t> hits;
  };

  // Whether a trace's next query is new. None is new twice.
  [[nodiscard]] bool admit(const TracedQuery& query, Position& position);
  // The same for each query of a whole trace.
  [[nodiscard]] std::vector<bool> admit(const trace::Pools& trace);

  void persist(Archive& archive) { archive(buckets_, contexts_); }

 private:
  static constexpr std::size_t size = 1 << 18;

  // A bit for each bucket of hit counts, and for each context, by hash. Empty before the first use.
  std::vector<std::uint8_t> buckets_;
  std::vector<std::uint8_t> contexts_;
};

}  // namespace braid::concolic
