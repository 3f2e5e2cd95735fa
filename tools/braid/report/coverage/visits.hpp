// Uses probes to find out whether any input reaches places that no edge leads to.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/replay.hpp"

namespace braid::report {

struct UncertainPlace {
  CodeLocation location = 0;
  std::string path;  // Of its module.
  std::uint64_t address = 0;
  std::optional<std::size_t> likely_input{};  // Tried before all the others.
};

// Roughly what `visited` takes. Only so many probes fit in an emulator, and each emulator has to
// translate and run every input again.
[[nodiscard]] Work cost_of_visiting(std::size_t places, const Replay& replay);

// Returns the places that some input reaches.
[[nodiscard]] std::vector<CodeLocation> visited(std::vector<UncertainPlace> places,
                                                const Replay& replay, const ToolSession& tool);

}  // namespace braid::report
