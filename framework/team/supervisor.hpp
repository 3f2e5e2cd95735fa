// Runs the instances of a -j campaign, shows them as one, and restarts any that dies.
//
// The others start once the first is fuzzing. So a bad target or seed is reported once, and the
// first has the campaign's common files to itself while it starts.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include <braid/framework/session.hpp>
#include <braid/framework/team/instance_message.hpp>
#include <braid/framework/team/team.hpp>

namespace braid::framework {

// What one instance is to do.
struct Assignment {
  Member member = Team::first;
  std::uint64_t restarts = 0;
  bool has_begun = false;              // It was fuzzing before this restart.
  std::optional<std::uint64_t> execs;  // What is left of its share of --execs.
};

// Called in the instance's own process. Its last message says why it has ended.
using InstanceBody = std::function<void(const Assignment&, const MessageSocket&)>;

// Returns when the campaign is over and no instance is left. Throws what has ended it, if anything.
void supervise(const Session& session, const std::function<void(const Status&)>& show,
               const InstanceBody& body);

}  // namespace braid::framework
