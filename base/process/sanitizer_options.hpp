// The options with which a sanitizer that is built into the target makes a crash of each report.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace braid {

// A report that nobody waits for needs no symbols, and a fault needs no report.
enum class SanitizerReports : std::uint8_t { unread, shown };

// NAME=VALUE for each of the sanitizers' variables, given the target's environment in that form.
// What the user has set there wins over `extra`, and that over the defaults. A report always
// aborts.
[[nodiscard]] std::vector<std::string> sanitizer_options(std::span<const std::string> environment,
                                                         SanitizerReports reports,
                                                         std::vector<std::string> extra = {});

// Whether that process has reported an error to the log_path `log`. Its file is removed.
[[nodiscard]] bool take_sanitizer_report(const std::string& log, pid_t process);

}  // namespace braid
