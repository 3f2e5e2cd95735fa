// Which queries are worth a solver's time (section 3.5 of the Fuzzolic paper, after QSYM).
//
// A branch's other way is new if no trace has gone that way, or asked to, from the same previous
// branch and about as often; or if none has in the same calling context. It lasts across resumes.
#pragma once

#include <string_view>
#include <vector>

#include <braid/framework/archive.hpp>
#include <braid/observers/trace_format.hpp>

namespace braid::concolic {

class BranchFilter {
 public:
  static constexpr std::string_view name = "branch-filter";

  // For each query of a trace, whether it is new. None is new twice.
  [[nodiscard]] std::vector<bool> admit(const trace::Pools& trace);

  void persist(Archive& archive) { archive(buckets_, contexts_); }

 private:
  static constexpr std::size_t size = 1 << 18;

  // A bit for each bucket of hit counts, and for each context, by hash. Empty before the first use.
  std::vector<std::uint8_t> buckets_;
  std::vector<std::uint8_t> contexts_;
};

}  // namespace braid::concolic
