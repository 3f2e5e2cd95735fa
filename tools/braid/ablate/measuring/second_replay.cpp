#include "ablate/measuring/second_replay.hpp"

namespace braid::ablate {

ReplaySetup ReplaySetup::with(const std::string& build) const {
  ReplaySetup other = *this;
  if (target.argv0.empty()) other.target.argv0 = target.command.front();
  other.target.command.front() = std::filesystem::absolute(build).lexically_normal();
  other.target.cover.clear();
  other.target.no_cover.clear();
  return other;
}

SecondReplay::SecondReplay(const ReplaySetup& setup)
    : tool_(setup.target),
      quiet_{tool_.session().settings, [](const std::string&) {}, tool_.session().should_stop} {
  tool_.target().extend_time_limit(setup.target.ample_time_ms());
  replayer_.options = setup.options;
  replayer_.options.no_affinity = true;
  replayer_.start(quiet_);
}

Replayer::Run SecondReplay::run(const Find& find) {
  return replayer_.run(find.file, read_input(find.file, tool_.target().max_len));
}

}  // namespace braid::ablate
