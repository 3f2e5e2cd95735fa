#include <braid/base/records/finding.hpp>

#include <array>

#include <fmt/core.h>

#include <braid/base/text.hpp>

namespace braid {
namespace {

std::string cause_of(const Finding& finding) {
  switch (finding.kind) {
    case FindingKind::signal:
      return finding.signal == 0 ? "no signal" : signal_name(finding.signal);
    case FindingKind::sanitizer:
      return "a sanitizer's report";
    case FindingKind::exit_status:
      return fmt::format("exit status {}", finding.status);
    case FindingKind::hang:
      return finding.is_deadlock ? "hang (deadlock)" : "hang";
    case FindingKind::out_of_memory:
      return "out of memory";
    case FindingKind::oracle:
      return finding.oracle.empty() ? "an oracle's verdict" : "oracle " + quoted(finding.oracle);
    default:
      return std::string(name_of(finding.kind));
  }
}

}  // namespace

std::string_view name_of(FindingKind kind) {
  constexpr std::array names = {"signal", "sanitizer",     "panic", "exit-status",
                                "hang",   "out-of-memory", "oracle"};
  static_assert(names.size() == static_cast<std::size_t>(FindingKind::oracle) + 1);
  return names.at(static_cast<std::size_t>(kind));
}

std::string Finding::text() const {
  return cause_of(*this) + (in_child ? " in a child" : "") +
         (is_silent ? " with --check-heap" : "") +
         (passed_heap_errors > 0 ? " --pass-heap-errors " + std::to_string(passed_heap_errors)
                                 : "");
}

}  // namespace braid
