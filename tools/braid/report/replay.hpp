// Runs a campaign's saved inputs again under the emulator, whichever fuzzer or executor saved them.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include <braid/executors/qemu/qemu_executor.hpp>

#include "replay/tool_session.hpp"
#include "report/instances.hpp"

namespace braid::report {

enum class Kept : std::uint8_t { in_queue, as_crash, as_hang, as_out_of_memory };

struct SavedInput {
  InputFile file;
  Kept kept = Kept::in_queue;
  std::optional<double> seconds{};  // When it was found. An import has none.
  std::string stage{};              // The stage that found it, if its name says.

  // From the replay.
  std::size_t size = 0;
  Work work = 0;
  Work limit = unlimited_work;  // Enough for it to do all that it is going to.
  std::size_t new_edges = 0;    // Edges that no earlier input takes.

  // Nothing if it has gone, or is too large.
  [[nodiscard]] std::optional<Bytes> read(const Target& target) const;
};

// The queues' entries in the order in which they were found, and then the findings.
[[nodiscard]] std::vector<SavedInput> saved_inputs(const StoredCampaign& campaign);

// Which inputs take an edge, by their indexes in the replay.
struct EdgeUse {
  std::size_t inputs = 0;
  std::size_t first = 0;
  // An input that is long enough to show what the code reads, yet cheap to run.
  std::size_t example = 0;
};

struct Replay {
  std::vector<SavedInput> inputs;  // Each content once.
  std::size_t unreadable = 0;
  std::vector<Module> modules;
  std::map<Edge, EdgeUse> taken;
  // The ways out of each block that ran before the snapshot, taken or not, in the order in which
  // the blocks first ran.
  std::vector<Edge> start_up;
};

// Changes to the folder that the campaign was started in, and returns its target with a generous
// timeout. Throws UsageError if the program is gone, or if running it would disturb a fuzzer.
[[nodiscard]] Target target_to_replay(const StoredCampaign& campaign,
                                      const std::vector<Instance>& instances);

// Throws UsageError if the target cannot start, and Stopped.
[[nodiscard]] Replay replay(std::vector<SavedInput> inputs, const ToolSession& tool);

}  // namespace braid::report
