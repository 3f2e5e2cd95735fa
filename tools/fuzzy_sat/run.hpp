// Reads the files, solves each query, and writes each answer as soon as it is found.
#pragma once

#include "options.hpp"
#include "report.hpp"

namespace braid::fuzzy_sat {

// A query that cannot be attempted gets a message, and the rest go on. Throws a UsageError if a
// file cannot be used at all.
[[nodiscard]] Report run(const Options& options);

}  // namespace braid::fuzzy_sat
