// To Eclipser and Fuzzolic, the name of the target is a path even without a slash.
#pragma once

#include <string>

namespace braid::detail {

// "./NAME" if the current folder has such a program. Otherwise the name, for a search of PATH.
[[nodiscard]] std::string prefer_local(const std::string& program);

}  // namespace braid::detail
