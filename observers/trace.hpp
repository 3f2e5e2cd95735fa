// The concolic trace of a run. It is costly, so it is on only for runs that ask for it:
//
//   const auto run = context.evaluate(input, TraceSymbolically{});
//   TraceReader reader(observer<TraceObserver>(run).pools(), expressions, input.size());
//
// Such a run ends with Outcome::stopped, so no feedback judges it, and a fault in the tracer is
// never taken for a crash of the target. `ending` tells how the run really ended.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <braid/framework/declarations.hpp>
#include <braid/observers/trace_format.hpp>

namespace braid {

struct TraceSymbolically {
  static constexpr bool ends_run = true;

  // Called a few times a second while a long trace goes on, with what there is so far.
  std::function<void(const trace::Pools&)> meanwhile{};
};

class TraceObserver {
 public:
  static constexpr std::string_view name = "trace";

  // The pools are valid until the next trace. The target can write to them, so use a TraceReader.
  [[nodiscard]] const trace::Pools& pools() const { return *pools_; }
  [[nodiscard]] Execution ending() const { return ending_; }

  // Makes later traces record everything that TraceReader::mismatches can check.
  void prepare_for_checks() { checked_ = true; }

  // For executors.
  void record(const trace::Pools& pools, Execution ending) {
    pools_ = &pools;
    ending_ = ending;
    overflows_ += pools.overflowed != 0 ? 1U : 0U;
  }
  [[nodiscard]] const std::vector<std::string>& quiet_names() const { return quiet_names_; }
  [[nodiscard]] trace::Techniques techniques() const {
    return {modes_.enabled, models_.enabled, tables_.enabled, back_off_.enabled, checked_};
  }

  void declare(Declarations& declarations) {
    declarations.option({"--uninteresting", "NAME", "Make no queries in this function or module"},
                        quiet_names_);
    declarations.counter("overflows", overflows_);
    declarations.add_part(Role::technique, "modes", modes_);
    declarations.add_part(Role::technique, "models", models_);
    declarations.add_part(Role::technique, "tables", tables_);
    declarations.add_part(Role::technique, "back-off", back_off_);
  }

 private:
  const trace::Pools* pools_ = nullptr;
  Execution ending_;
  bool checked_ = false;
  std::uint64_t overflows_ = 0;
  std::vector<std::string> quiet_names_;
  SlotState modes_;
  SlotState models_;
  SlotState tables_;
  SlotState back_off_;
};

}  // namespace braid
