// The options that every executor has.
#pragma once

#include <optional>

#include <braid/base/error.hpp>
#include <braid/base/records/domain.hpp>
#include <braid/base/text.hpp>
#include <braid/framework/declarations.hpp>

namespace braid::executor_support {

struct ExecutorOptions {
  void declare(Declarations& declarations) {
    declarations.option(
        {"--executor-mode", "auto|fork", "fork uses a new worker for every run (auto)"},
        [this](const std::string& mode) {
          if (mode != "auto" && mode != "fork") {
            throw UsageError("--executor-mode takes auto or fork, not " + quoted(mode));
          }
          always_fork = mode == "fork";
        });
    declarations.option({"--no-affinity", "", "Do not bind to one core"}, no_affinity);
  }

  bool always_fork = false;
  bool no_affinity = false;
  SlotState fast_translation{};  // Only the emulator has it.
  // These two are what the emulator's observers need.
  bool keep_output = false;
  EmulatedDomains domains{};
  // If set, the target's standard output goes here, and its standard error is shown too.
  std::optional<int> output_fd{};
};

}  // namespace braid::executor_support
