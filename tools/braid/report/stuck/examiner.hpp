// Runs the target to learn what a branch compares, and which bytes of the input that depends on.
//
// Two methods cover each other's blind spots. The tracer follows bytes that cannot change without
// losing the path, and values that hardly ever change, such as a flag. Changing bytes sees through
// all that the tracer gives up on.
#pragma once

#include <map>

#include <braid/executors/qemu/qemu_executor.hpp>

#include "report/stuck/cause.hpp"
#include "report/stuck/perturbation.hpp"

namespace braid::report {

struct Explanation {
  std::optional<Cause> cause{};  // None if the comparison is of a kind that is not logged.
  Dependence dependence{};
};

class Examiner {
 public:
  // `one_way` holds every branch that has gone one way only.
  Examiner(const ToolSession& tool, ExecutedCode& executed, std::set<CodeLocation> one_way);

  // Traces an input, and keeps the bytes that each of the branches depends on there.
  void trace(const Bytes& input, Work limit, const std::set<CodeLocation>& branches);
  // Changes a few large ranges of an input, to see which branches that affects.
  void shake(const Bytes& input, Work limit);
  // Whether either method has yet shown that the branch depends on the input.
  [[nodiscard]] bool is_tainted(CodeLocation branch) const { return tainted_.contains(branch); }

  // Spends little more than `allowance`.
  [[nodiscard]] Explanation explain(CodeLocation branch, const Bytes& input, Work limit,
                                    Work allowance);

  [[nodiscard]] Work spent() const { return spent_; }

 private:
  using Key = std::pair<std::uint64_t, CodeLocation>;  // With the hash of the input.

  Execution run(const Bytes& input, Work limit, const auto&... requests);
  [[nodiscard]] const CmpObserver& log() { return executor_.parts.get<CmpObserver>(); }
  [[nodiscard]] std::optional<std::uint64_t> observe(const Cause& cause, const Bytes& input,
                                                     Work limit);
  [[nodiscard]] Dependence dependence_of(const Cause& cause, const Bytes& input, Work limit,
                                         Work until);

  const ToolSession& tool_;
  ExecutedCode& executed_;
  std::set<CodeLocation> one_way_;
  QemuExecutor<CmpObserver, TraceObserver> executor_{CmpObserver{}, TraceObserver{}};
  std::set<CodeLocation> tainted_;
  std::map<Key, std::vector<std::size_t>> traced_bytes_;
  Work spent_ = 0;
};

}  // namespace braid::report
