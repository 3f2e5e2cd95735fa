// Options that make a sanitizer in the target turn each report into a crash.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace braid {

// If nobody will read the reports, symbols and reports of faults are switched off to save time.
enum class SanitizerReports : std::uint8_t { unread, shown };

// Returns NAME=VALUE for each sanitizer's variable. The user's options in `environment` override
// `extra`, which overrides the defaults. A report always aborts.
[[nodiscard]] std::vector<std::string> sanitizer_options(std::span<const std::string> environment,
                                                         SanitizerReports reports,
                                                         std::vector<std::string> extra = {});

// Whether the process has reported an error under the log_path `log`. Removes the process's log.
[[nodiscard]] bool take_sanitizer_report(const std::string& log, pid_t process);

}  // namespace braid
