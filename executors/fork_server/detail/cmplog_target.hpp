// The CmpLog build of a program, behind a fork server of its own. It runs only the inputs whose
// comparisons are asked for, and how it ends is of no interest.
#pragma once

#include <braid/executors/fork_server/detail/afl_target.hpp>
#include <braid/executors/fork_server/detail/cmplog_map.hpp>

namespace braid::detail {

class CmpLogTarget {
 public:
  // Starts the program that `Settings::cmplog` names. Throws UsageError.
  explicit CmpLogTarget(const Session& outer);

  // Adds the log to `run`.
  void log(ByteView input, const ComparisonRequests& requests, RunRecord& run);

 private:
  const Target& outer_target_;
  SharedSegment memory_{CmpLogMap::size};
  Settings settings_;
  Session session_;
  std::uint64_t restarts_ = 0;
  AflTarget target_;
  CmpLogMap map_;
  std::uint64_t runs_without_log_ = 0;
  bool has_logged_ = false;
};

}  // namespace braid::detail
