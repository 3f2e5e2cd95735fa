// What `braid tmin` has to keep of an input: its finding's kind and group, or its exit and edges.
#pragma once

#include <filesystem>
#include <string>

#include <braid/framework/settings.hpp>

#include "minimise/reducer.hpp"
#include "replay/replayer.hpp"

namespace braid::minimise {

struct Goal {
  std::string text;      // "the hang".
  Reducer::Test is_met;  // Throws Stopped once the user has asked to stop.
};

// Starts the replayer and runs the input, to find out what has to be kept. The replayer has to
// outlive the goal. With `hit_counts`, each edge must also keep its class of counts.
[[nodiscard]] Goal goal_for(ByteView input, const Target& target, bool hit_counts,
                            Replayer& replayer);

// For a file in a campaign to which an oracle has objected: that it still does.
[[nodiscard]] Goal same_objection(ByteView input, const std::filesystem::path& file);

}  // namespace braid::minimise
