// The statuses with which libFuzzer ends a program.
#pragma once

#include <braid/base/records/finding.hpp>

namespace braid {

struct ExitStatuses {
  // A report, or a fault that a sanitizer's runtime catches, has that sanitizer's status.
  [[nodiscard]] int of(const Finding& finding) const;

  int error = 77;
  int timeout = 70;
  int out_of_memory = 71;
};

}  // namespace braid
