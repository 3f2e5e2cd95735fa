// Groups the findings of a user's oracles, by asking those oracles again.
#pragma once

#include <vector>

#include "triage/groups.hpp"

namespace braid {

// Each file's name has an oracle in it. One to which none objects now is added to `unrepeated`.
void group_objections(const std::vector<InputFile>& files, const ToolSession& tool,
                      const KnownFindings* known, CrashGroups& found);

}  // namespace braid
