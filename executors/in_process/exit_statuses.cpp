#include <braid/executors/in_process/exit_statuses.hpp>

#include <csignal>
#include <cstdlib>
#include <string_view>

#include <braid/executors/in_process/detail/sanitizers.hpp>

namespace braid {
namespace {

int status_of_sanitizer() {
  constexpr std::string_view option = "exitcode=";
  for (const char* name : {"UBSAN_OPTIONS", "LSAN_OPTIONS", "ASAN_OPTIONS", "MSAN_OPTIONS"}) {
    const char* value = std::getenv(name);
    const std::string_view options = value != nullptr ? value : "";
    const std::size_t at = options.rfind(option);
    if (at != std::string_view::npos) return std::atoi(&options[at] + option.size());
  }
  return 1;
}

// Whether something has handled the signal since before `main`.
bool is_caught_by_sanitizer(int signal) {
  struct sigaction present{};
  return detail::harness::has_sanitizer() &&
         (signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE) &&
         sigaction(signal, nullptr, &present) == 0 && present.sa_handler != SIG_DFL;
}

}  // namespace

int ExitStatuses::of(const Finding& finding) const {
  if (finding.kind == FindingKind::hang) return timeout;
  if (finding.kind == FindingKind::out_of_memory) return out_of_memory;
  // A leak is a report without a signal, and there libFuzzer ends the program itself.
  const bool sanitizer_ends_it = finding.kind == FindingKind::sanitizer
                                     ? finding.signal != 0
                                     : is_caught_by_sanitizer(finding.signal);
  return sanitizer_ends_it ? status_of_sanitizer() : error;
}

}  // namespace braid
