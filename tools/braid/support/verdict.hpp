// How --fail-on-findings ends a command that has looked at some inputs.
#pragma once

#include <cstddef>

#include <braid/framework/settings.hpp>

namespace braid {

// Throws FailedOnFindings if the policy asks for that, and there is a finding that is not known.
void fail_on_findings(const FindingPolicy& policy, std::size_t new_findings);

}  // namespace braid
