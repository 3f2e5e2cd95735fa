#include "support/verdict.hpp"

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>

namespace braid {

void fail_on_findings(const FindingPolicy& policy, std::size_t new_findings) {
  if (!policy.fail || new_findings == 0) return;
  throw FailedOnFindings(
      counted(new_findings, policy.known_files.empty() ? "finding" : "new finding") +
          ", and --fail-on-findings is given",
      FindingPolicy::findings_status);
}

}  // namespace braid
