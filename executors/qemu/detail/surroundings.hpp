// Decides how much of the host a target can see from within --sysroot.
#pragma once

#include <braid/base/sysroot.hpp>
#include <braid/framework/settings.hpp>

namespace braid::detail {

// A root that holds the program, or has an etc folder, is a whole system: it shares with the host
// only what the user has named. Any other is a folder of libraries, and shares everything.
[[nodiscard]] Sysroot sysroot_for(const Target& target, const std::string& program);

}  // namespace braid::detail
