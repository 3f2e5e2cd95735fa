// The C program that repeats a finding of --call without Braid, for the library's maintainer.
#pragma once

#include <string>

#include <braid/framework/settings.hpp>

#include "triage/groups.hpp"

namespace braid {

// It holds only printable lines, the first of which says how to compile and run it. It needs none
// of the library's headers, and leaves the input's file as it is.
[[nodiscard]] std::string c_program_for(const Target& target, const CrashGroup& group);

}  // namespace braid
