#include "report/replay.hpp"

#include <algorithm>
#include <unordered_set>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/files.hpp>
#include <braid/base/progress_bar.hpp>
#include <braid/base/text.hpp>
#include <braid/framework/store/entry_name.hpp>

#include "replay/replayer.hpp"

namespace braid::report {
namespace {

// The campaign may have run natively, and without logs of comparisons.
constexpr std::uint64_t timeout_headroom = 5;
constexpr std::size_t handy_size = 1024;
constexpr Work least_work_for_a_hang = 10 * work_per_millisecond;

// Nothing for the file that keeps the place of a removed entry.
std::optional<SavedInput> describe(InputFile file, Kept kept) {
  const std::string name = file.path.filename();
  const std::optional<framework::EntryName> entry = framework::EntryName::parse(name);
  SavedInput input{std::move(file), kept};
  if (!entry) return input;
  if (entry->is_placeholder) return std::nullopt;
  if (!entry->peer.empty()) return input;
  input.seconds = static_cast<double>(entry->milliseconds) / 1000;
  if (!entry->is_seed) input.stage = framework::field_of(name, "op");
  return input;
}

bool is_better_example(const SavedInput& one, const SavedInput& other) {
  if (one.kept != other.kept) return one.kept < other.kept;
  return std::max(one.size, other.size) <= handy_size ? one.size > other.size
                                                      : one.size < other.size;
}

// The emulator numbers a block's edges when it translates the block, which is when that first runs.
std::vector<Edge> edges_so_far(const Replayer::Emulator& executor) {
  Status status;
  executor.report(status);
  std::vector<Edge> edges;
  for (std::uint32_t index = 1; index <= status.known_edges; ++index) {
    edges.push_back(executor.edge(index));
  }
  return edges;
}

// Counts the edges of the last input. `uses` is indexed by edge.
void count_edges(Coverage coverage, std::vector<SavedInput>& inputs, std::vector<EdgeUse>& uses) {
  const std::size_t position = inputs.size() - 1;
  for (const EdgeHit hit : coverage) {
    uses.resize(std::max<std::size_t>(uses.size(), hit.edge + 1U));
    EdgeUse& use = uses[hit.edge];
    if (use.inputs++ == 0) {
      use.first = use.example = position;
      ++inputs.back().new_edges;
    } else if (is_better_example(inputs.back(), inputs[use.example])) {
      use.example = position;
    }
  }
}

}  // namespace

std::optional<Bytes> SavedInput::read(const Target& target) const try {
  return read_file(file.path, target.max_len);
} catch (const std::system_error&) {
  return std::nullopt;
}

std::vector<SavedInput> saved_inputs(const StoredCampaign& campaign) {
  std::vector<SavedInput> inputs;
  for (const auto& [folder, kept] : {std::pair{"queue", Kept::in_queue},
                                     {"crashes", Kept::as_crash},
                                     {"hangs", Kept::as_hang},
                                     {"oom", Kept::as_out_of_memory}}) {
    for (InputFile& file : campaign.inputs(folder)) {
      if (auto input = describe(std::move(file), kept)) inputs.push_back(std::move(*input));
    }
  }
  std::ranges::stable_sort(inputs, {}, [](const SavedInput& input) {
    return std::tuple(input.kept, !input.seconds, input.seconds);
  });
  return inputs;
}

Target target_to_replay(const StoredCampaign& campaign, const std::vector<Instance>& instances) {
  Target target = campaign.target();
  if (!target.file.empty() && std::ranges::any_of(instances, &Instance::running)) {
    throw UsageError(
        fmt::format("a fuzzer is still using {} for its inputs; try again once it has stopped",
                    quoted(target.file)));
  }
  campaign.return_to_launch_directory();
  target.extend_time_limit(timeout_headroom * target.time_limit_ms());
  return target;
}

Replay replay(std::vector<SavedInput> inputs, const ToolSession& tool) {
  Replayer replayer(Replayer::Emulate::always);
  replayer.start(tool.session());
  Replay result;
  result.start_up = edges_so_far(replayer.emulator());

  std::vector<EdgeUse> uses;
  std::unordered_set<std::uint64_t> seen;
  Work work_for_a_hang = least_work_for_a_hang;
  ProgressBar bar("Replaying", inputs.size());
  for (SavedInput& input : inputs) {
    tool.check_interrupt();
    bar.advance();
    const std::optional<Bytes> bytes = input.read(tool.session().settings.target);
    if (!bytes) ++result.unreadable;
    if (!bytes || !seen.insert(content_hash(*bytes)).second) continue;

    input.size = bytes->size();
    if (input.kept >= Kept::as_hang) input.limit = work_for_a_hang;
    const Replayer::Run run = replayer.run(*bytes, input.limit);
    input.work = run.work;
    if (run.outcome == Outcome::exit) {
      work_for_a_hang = std::max(work_for_a_hang, 2 * run.work);
    }
    result.inputs.push_back(std::move(input));
    count_edges(run.coverage, result.inputs, uses);
  }

  for (std::uint32_t index = 0; index < uses.size(); ++index) {
    if (uses[index].inputs > 0) result.taken.emplace(replayer.emulator().edge(index), uses[index]);
  }
  result.modules = replayer.modules();
  return result;
}

}  // namespace braid::report
