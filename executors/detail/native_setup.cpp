#include <braid/executors/detail/native_setup.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <braid/framework/error.hpp>

namespace braid::detail {
namespace {

using namespace std::chrono_literals;

constexpr std::array sanitizer_variables = {"ASAN_OPTIONS", "LSAN_OPTIONS", "MSAN_OPTIONS",
                                            "TSAN_OPTIONS", "UBSAN_OPTIONS"};

}  // namespace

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
      limits{std::chrono::milliseconds(target.timeout_ms.value_or(Target::default_timeout_ms)),
             target.memory_mb.value_or(Target::default_memory_mb) << 20},
      always_fork(options.always_fork) {
  if (!target.fuzzed_arguments.empty()) {
    throw UsageError("--fuzz-args needs the emulator; use braid fuzz -Q");
  }
  for (const auto& [flag, given] : {std::pair{"--cover", !target.cover.empty()},
                                    {"--no-cover", !target.no_cover.empty()},
                                    {"--check-heap", target.check_heap},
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
  std::vector<std::string> defaults = std::move(extra);
  defaults.insert(defaults.end(), {"detect_leaks=0", "detect_odr_violation=0"});
  if (!plan.output_fd) {
    defaults.insert(defaults.end(), {"symbolize=0", "malloc_context_size=0", "handle_segv=0",
                                     "handle_sigbus=0", "handle_sigfpe=0"});
  }
  // One sanitizer reads several of the variables, and the last that names an option wins.
  for (const char* name : sanitizer_variables) {
    const std::string given = plan.environment.get(name).value_or("");
    std::erase_if(defaults, [&](const std::string& option) {
      return given.find(option.substr(0, option.find('=') + 1)) != std::string::npos;
    });
  }
  for (const char* name : sanitizer_variables) {
    plan.environment.put(fmt::format("{}={}:{}:halt_on_error=1:abort_on_error=1", name,
                                     fmt::join(defaults, ":"),
                                     plan.environment.get(name).value_or("")));
  }
}

NativePlan NativeSetup::plan_to_listen() const {
  NativePlan listening = plan;
  listening.output_fd.reset();
  listening.keep_complaints = true;
  return listening;
}

std::chrono::seconds NativeSetup::start_limit() const {
  return std::max(30s, std::chrono::ceil<std::chrono::seconds>(10 * limits.time));
}

}  // namespace braid::detail
