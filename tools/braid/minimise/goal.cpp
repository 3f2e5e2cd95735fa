#include "minimise/goal.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <optional>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>
#include <braid/executors/qemu/examiner.hpp>

#include "replay/judge.hpp"
#include "replay/tool_session.hpp"
#include "triage/frame_names.hpp"

namespace braid::minimise {
namespace {

// This many runs separate the edges that an input always takes from those that it takes by chance.
constexpr std::size_t trial_runs = 8;

bool same_ending(Execution one, Execution other) {
  return one.outcome == other.outcome && one.code == other.code && one.kind == other.kind &&
         one.status == other.status && one.in_child == other.in_child && one.stall == other.stall;
}

Goal same_edges(ByteView input, Execution ending, bool hit_counts, Replayer& replayer) {
  struct Sightings {
    std::size_t runs = 0;
    unsigned buckets = 0;
  };
  std::map<std::uint32_t, Sightings> edges;
  for (std::size_t round = 0; round < trial_runs; ++round) {
    const Replayer::Run run = replayer.run(input);
    if (!same_ending(run, ending)) {
      throw UsageError(
          "the input does not end the same way on every run, so there is nothing to keep");
    }
    for (const EdgeHit hit : run.coverage) {
      ++edges[hit.edge].runs;
      edges[hit.edge].buckets |= hit.bucket;
    }
  }
  const auto steady = static_cast<std::size_t>(
      std::ranges::count(edges, trial_runs, [](const auto& edge) { return edge.second.runs; }));
  if (steady == 0) throw UsageError("the input takes no edge; check --cover and --no-cover");

  const auto is_met = [=, &replayer](ByteView candidate) {
    const Replayer::Run run = replayer.run(candidate);
    std::size_t kept = 0;
    for (const EdgeHit hit : run.coverage) {
      const auto known = edges.find(hit.edge);
      if (known == edges.end() || (hit_counts && (known->second.buckets & hit.bucket) == 0))
        return false;
      if (known->second.runs == trial_runs) ++kept;
    }
    return kept == steady && same_ending(run, ending);
  };
  const std::string text = ending.outcome == Outcome::crash ? ending.finding().text()
                           : ending.stall == Stall::idle
                               ? "the idle ending"
                               : fmt::format("exit status {}", ending.code);
  return {fmt::format("{} and {}", text, counted(steady, "edge")), is_met};
}

std::string place_of(const Crash& crash, std::vector<Module> modules) {
  return printable(FrameNames(std::move(modules)).name(Frame{crash.location}).text());
}

// Nothing if the crash shows only natively, as one that a sanitizer finds may.
std::optional<Goal> same_group(ByteView input, const Target& target) try {
  const auto emulated = std::make_shared<Replayer>(Replayer::Emulate::always);
  emulated->start(target);
  const Crash* first = emulated->run(input).crash;
  if (first == nullptr) return std::nullopt;
  const Crash crash = *first;
  const auto is_met = [emulated, finding = crash.finding()](ByteView candidate) {
    const Crash* other = emulated->run(candidate).crash;
    return other != nullptr && other->group() == finding.group &&
           other->in_child == finding.in_child;
  };
  if (!is_met(input)) return std::nullopt;
  return Goal{fmt::format("the crash ({}, at {})", title_of(crash.finding(), crash.kind),
                          place_of(crash, emulated->modules())),
              is_met};
} catch (const UsageError&) {
  return std::nullopt;
}

struct HangWatch {
  explicit HangWatch(const Target& target) : tool(target), examiner(tool.session()) {}

  // Nothing if the emulator cannot run the target, or the run ends there.
  std::optional<Crash> finding_on(ByteView input, Outcome outcome) try {
    return (outcome == Outcome::timeout ? examiner.examine_hang(input) : examiner.examine(input))
        .crash;
  } catch (const UsageError&) {
    return std::nullopt;
  }

  ToolSession tool;
  Examiner examiner;
};

// The goal for a hang or exhausted memory. It includes the location if that is the same from run to
// run.
Goal same_excess(ByteView input, Execution ending, const Target& target, Replayer& replayer) {
  const Outcome outcome = ending.outcome;
  const bool is_deadlock = ending.finding().is_deadlock;
  const auto watch = std::make_shared<HangWatch>(target);
  const std::optional<Crash> first = watch->finding_on(input, outcome);
  const bool is_hang = outcome == Outcome::timeout;
  if (first && first->cause != FindingKind::hang && first->cause != FindingKind::out_of_memory) {
    // Only the time limit has kept it from crashing.
    Target patient = target;
    patient.extend_time_limit(target.ample_time_ms());
    if (std::optional<Goal> goal = same_group(input, patient)) return *goal;
  }
  const auto is_there = [=](ByteView candidate) {
    const std::optional<Crash> other = watch->finding_on(candidate, outcome);
    return other && other->group() == first->group();
  };
  const bool has_place = first && first->location != 0 && is_there(input);
  std::string text = is_deadlock ? "the deadlock"
                     : is_hang   ? fmt::format("the hang (over {} ms)", target.time_limit_ms())
                                 : "the exhaustion of memory";
  if (has_place) text += " at " + place_of(*first, watch->examiner.modules());
  return {text, [=, &replayer](ByteView candidate) {
            const Execution other = replayer.run(candidate);
            return other.outcome == outcome && other.finding().is_deadlock == is_deadlock &&
                   (!has_place || is_there(candidate));
          }};
}

// No campaign has said what going idle means here. If the target does so without any input too,
// keeping only that would leave nothing, so the edges are kept as well.
bool is_always_idle(const Execution& ending, const Target& target, Replayer& replayer) {
  return ending.is_idle_hang() && target.idle == Target::Idle::undecided &&
         replayer.run({}).is_idle_hang();
}

}  // namespace

Goal same_objection(ByteView input, const std::filesystem::path& file) {
  const auto judge = std::make_shared<Judge>(file);
  const auto interrupt = std::make_shared<ToolSession>(Target{});
  const std::string oracle = judge->verdict_on(input).oracle;
  if (oracle.empty()) {
    throw UsageError(
        fmt::format("the oracle {} no longer objects to the input, so there is nothing to keep",
                    quoted(oracle_of(file))));
  }
  return {"the objection of the oracle " + quoted(oracle), [=](ByteView candidate) {
            try {
              return judge->verdict_on(candidate).oracle == oracle;
            } catch (const UsageError&) {
              interrupt->check_interrupt();  // Ctrl-C ends the fuzzer too.
              throw;
            }
          }};
}

Goal goal_for(ByteView input, const Target& target, bool hit_counts, Replayer& replayer) {
  replayer.start(target);
  const Execution ending = replayer.run(input);
  replayer.verify();
  if (ending.outcome == Outcome::crash) {
    if (std::optional<Goal> goal = same_group(input, target)) return *goal;
    fmt::print(stderr, "warning: the crash does not repeat in the emulator, so it has no group\n");
  } else if (ending.failed() && !is_always_idle(ending, target, replayer)) {
    return same_excess(input, ending, target, replayer);
  }
  return same_edges(input, ending, hit_counts, replayer);
}

}  // namespace braid::minimise
