// Names to offer a user who has not given the right one.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace braid::library {

// The few names that are most like `wanted`, the nearest first. A name that contains it is near,
// as the mangled name of a C++ function is.
[[nodiscard]] std::vector<std::string> nearest_names(std::string_view wanted,
                                                     const std::vector<std::string>& names);

// The few functions whose names most suggest that they parse something, the likeliest first.
[[nodiscard]] std::vector<std::string> likely_entry_points(const std::vector<std::string>& names);

}  // namespace braid::library
