// What `braid triage` prints.
#pragma once

#include <string>

#include "triage/groups.hpp"

namespace braid {

// Without `in_full`, it shows only the first few stacks of each group, and the top of each stack.
[[nodiscard]] std::string listing_of(const CrashGroups& found, bool in_full);

[[nodiscard]] std::string json_of(const CrashGroups& found);

}  // namespace braid
