// Coverage in the formats of other tools (docs/guides/reports.md).
#pragma once

#include <string>

#include "report/coverage/executed_code.hpp"

namespace braid::report {

// DynamoRIO's drcov format in version 2, which every plug-in reads.
[[nodiscard]] std::string as_drcov(const ExecutedCode& executed);

// An lcov trace file. Throws UsageError if no module has line information.
[[nodiscard]] std::string as_lcov(const ExecutedCode& executed);

}  // namespace braid::report
