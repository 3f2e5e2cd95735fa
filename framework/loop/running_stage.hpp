// Tracks which stage is running, so that time, runs and finds are credited to it.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include <braid/framework/entry.hpp>
#include <braid/framework/loop/meter.hpp>
#include <braid/framework/parts.hpp>

namespace braid::framework::loop {

// Where an input came from: its file's label, its ancestry, and the stage that gets the credit.
struct Origin {
  std::string label;
  std::uint32_t depth = 0;
  Effort* effort = nullptr;
  std::uint32_t source = 0;
  std::optional<EntryId> parent{};
  bool is_import = false;
};

class RunningStage {
 public:
  explicit RunningStage(const Meter& meter) : meter_(meter) {}

  [[nodiscard]] SlotState* operator->() const { return stage_; }
  [[nodiscard]] bool is_importing() const { return stage_ == &importing; }

  // Credits the time since the last switch, and returns the stage that was running.
  SlotState& switch_to(SlotState& stage) {
    const double now = meter_.session_seconds();
    stage_->effort.seconds += now - std::exchange(since_, now);
    return *std::exchange(stage_, &stage);
  }
  void credit_time() { switch_to(*stage_); }

  // Makes a stage the running one until the end of a block.
  class Scope {
   public:
    Scope(RunningStage& running, SlotState& stage)
        : running_(running), outer_(running.switch_to(stage)) {}
    ~Scope() { running_.switch_to(outer_); }
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

   private:
    RunningStage& running_;
    SlotState& outer_;
  };

  // Stands in for a stage while the finds of other instances are run.
  SlotState importing{"siblings", true, {}};

 private:
  const Meter& meter_;
  SlotState outside_stages_{"resume", true, {}};  // Only a resumption labels its inputs with this.
  SlotState* stage_ = &outside_stages_;
  double since_ = 0;
};

}  // namespace braid::framework::loop
