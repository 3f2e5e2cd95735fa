#include <braid/executors/target/native_setup.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <braid/base/error.hpp>
#include <braid/base/process/sanitizer_options.hpp>

namespace braid::executor_support {

NativeSetup::NativeSetup(const Session& current, const ExecutorOptions& options)
    : session(current),
      target(current.settings.target),
      core(options.no_affinity ? nullptr : std::make_unique<CoreClaim>()),
      scratch(target),
      plan{.program = {},
           .arguments = {},
           .environment = environment_for(target, scratch.temporary_folder()),
           .cwd = target.cwd,
           .output_fd = options.output_fd},
      always_fork(options.always_fork) {
  if (!target.fuzzed_arguments.empty()) {
    throw UsageError("--fuzz-args needs the emulator; use braid fuzz -Q");
  }
  for (const auto& [flag, given] : {std::pair{"--cover", !target.cover.empty()},
                                    {"--no-cover", !target.no_cover.empty()},
                                    {"--check-heap", target.check_heap},
                                    {"--optional-args", target.optional_arguments},
                                    {"--sysroot", !target.sysroot.empty()}}) {
    if (given) session.notice(fmt::format("ignored {}: it applies to the emulator only", flag));
  }
}

void NativeSetup::inherit_environment() {
  Target inheriting = target;
  inheriting.inherit_env = true;
  plan.environment = environment_for(inheriting, scratch.temporary_folder());
}

void NativeSetup::tune_sanitizers(std::vector<std::string> extra) {
  const SanitizerReports reports =
      plan.output_fd ? SanitizerReports::shown : SanitizerReports::unread;
  for (const std::string& variable :
       sanitizer_options(plan.environment.variables, reports, std::move(extra))) {
    plan.environment.put(variable);
  }
}

NativePlan NativeSetup::diagnostic_plan() const {
  NativePlan diagnostic = plan;
  diagnostic.output_fd.reset();
  diagnostic.keep_error_output = true;
  return diagnostic;
}

}  // namespace braid::executor_support
