// A fixture that traces one command with the real tracer, and solves its queries.
#pragma once

#include <braid/executors/qemu/qemu_executor.hpp>
#include <braid/observers/trace_reader.hpp>

#include "support/targets.hpp"

namespace braid::test {

class Tracing {
 public:
  // `words` is a command line: flags, "--", and the target.
  explicit Tracing(const Words& words, const Words& disabled = {});

  Execution trace(const Bytes& input, const TraceSymbolically& request = {});

  // These describe the last trace.
  [[nodiscard]] const trace::Pools& pools() { return executor_.parts.get<TraceObserver>().pools(); }
  [[nodiscard]] std::size_t mismatches();
  [[nodiscard]] std::size_t branches();

  // Solves for the other way of the last branch, runs the answer, and says whether that aborts.
  [[nodiscard]] bool last_branch_leads_to_abort();

  std::string notices;

 private:
  Settings settings_;
  Session session_;
  QemuExecutor<TraceObserver> executor_{{}};
  Bytes input_;
};

}  // namespace braid::test
