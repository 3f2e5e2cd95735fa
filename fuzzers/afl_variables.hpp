// The variables of AFL++, its QEMU mode and QASan. Each that is set is honoured, named as ignored,
// or refused.
#pragma once

#include <string>
#include <vector>

#include <braid/framework/declarations.hpp>
#include <braid/framework/settings.hpp>

namespace braid::detail {

// Call this once the flags are read. Returns the lines that name the ignored variables. Throws
// UsageError for a bad value, and for a variable that cannot be ignored safely.
[[nodiscard]] std::vector<std::string> read_afl_variables(Declarations& declarations,
                                                          Settings& settings);

}  // namespace braid::detail
