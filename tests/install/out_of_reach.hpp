// Runs a command that cannot open certain folders. Landlock needs no privilege, so this works for
// any user and in a container.
#pragma once

#include "support/command.hpp"

namespace braid::test {

using Paths = std::vector<std::filesystem::path>;

// No file under `hidden` can be read or run, unless it is also under `shown`.
Finished run_without(const Paths& hidden, const Paths& shown, const Words& words);

}  // namespace braid::test
