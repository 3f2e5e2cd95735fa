#include "triage/groups.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/progress_bar.hpp>
#include <braid/base/text.hpp>
#include <braid/executors/fork_server/afl_program.hpp>
#include <braid/executors/qemu/examiner.hpp>
#include <braid/framework/store/entry_name.hpp>

#include "replay/judge.hpp"
#include "replay/native_run.hpp"
#include "replay/replayer.hpp"
#include "triage/c_program.hpp"
#include "triage/commands.hpp"
#include "triage/corruption.hpp"
#include "triage/frame_names.hpp"
#include "triage/last_words.hpp"
#include "triage/objections.hpp"

namespace braid {
namespace {

// One input, and what it does under the emulator.
struct Member {
  InputFile file;
  FindingKind saved_as = FindingKind::signal;  // `signal` stands for any crash.
  Bytes input{};
  bool is_spooled = false;
  bool is_in_flight = false;

  Examination run{};
  Identity identity{};
  std::optional<Crash> corruption{};

  [[nodiscard]] std::uint64_t group() const {
    return (corruption ? corruption : run.crash)->group();
  }
};

using Members = std::vector<Member>;

bool is_named(const InputFile& file, FindingKind kind) {
  return framework::field_of(file.path.filename().native(), "kind") == name_of(kind);
}

Members saved_inputs(const StoredCampaign& campaign) {
  Members members;
  for (SpooledInput& each : campaign.spooled()) {
    FindingKind kind = FindingKind::signal;
    for (const FindingKind other : {FindingKind::hang, FindingKind::out_of_memory}) {
      if (is_named(each.file, other)) kind = other;
    }
    members.push_back({std::move(each.file), kind, std::move(each.bytes), true, each.is_in_flight});
  }
  for (const auto& [folder, kind] : {std::pair{"crashes", FindingKind::signal},
                                     {"hangs", FindingKind::hang},
                                     {"oom", FindingKind::out_of_memory}}) {
    for (InputFile& file : campaign.inputs(folder)) members.push_back({std::move(file), kind});
  }
  return members;
}

std::vector<InputFile> take_objections(Members& members) {
  std::vector<InputFile> files;
  std::erase_if(members, [&](const Member& each) {
    if (each.is_spooled || oracle_of(each.file.path).empty()) return false;
    files.push_back(each.file);
    return true;
  });
  return files;
}

std::string ending_of(const Execution& execution) {
  if (execution.outcome == Outcome::crash) return execution.finding().text();
  if (execution.outcome == Outcome::exit) return fmt::format("exit {}", execution.code);
  return execution.outcome == Outcome::timeout ? "timeout" : "out of memory";
}

bool is_known(const Member& member, const KnownFindings* known) {
  return known != nullptr && known->contains(member.identity.sought);
}

Examination examine(const Member& member, Examiner& examiner, bool needs_identity, Hangs hangs) {
  if (member.saved_as != FindingKind::hang || needs_identity) {
    return examiner.examine(member.input, heap_check_for(member.file));
  }
  return hangs == Hangs::glanced_at ? examiner.glance_at_hang(member.input)
                                    : examiner.examine_hang(member.input);
}

void replay(Member& member, Examiner& examiner, bool needs_identity, Hangs hangs) {
  Examination& run = member.run = examine(member, examiner, needs_identity, hangs);
  // A run that fails is taken for what it is now, unless a native run says otherwise.
  Examiner::hold_against(run,
                         run.execution.failed() ? run.execution.finding().kind : member.saved_as);
  if (needs_identity) member.identity = examiner.identity_of(member.input, run);
  run.edges = {};
}

void find_corruptions(Members& members, Examiner& examiner, const ToolSession& tool) {
  CorruptionFinder finder(examiner, tool.session().settings.target);
  for (ProgressBar progress("checking", members.size()); Member & member : members) {
    tool.check_interrupt();
    member.corruption = finder.cause_of(member.run, member.input);
    progress.advance();
  }
}

// How the input fails without the emulator, if it does.
std::optional<Execution> native_failure(const Member& member, const Session& session) {
  const Target& target = session.settings.target;
  const FindingKind expected =
      is_named(member.file, FindingKind::sanitizer) ? FindingKind::sanitizer : member.saved_as;
  const NativeRun run = run_natively(session, member.input, expected);
  if (!run.obstacle.empty()) return std::nullopt;
  const Execution& execution = run.execution;
  const bool by_status = execution.outcome == Outcome::exit &&
                         std::ranges::count(target.crash_exit_codes, execution.code) > 0;
  // A program may always have been slow natively, where its sleeps take time.
  if (execution.outcome == Outcome::timeout && member.saved_as != FindingKind::hang &&
      !has_fork_server(target)) {
    return std::nullopt;
  }
  return execution.failed() || by_status ? std::optional(execution) : std::nullopt;
}

// Describes an input that fits no group. Returns nothing if it belongs in the group that the
// emulator has found.
std::optional<Unrepeated> set_apart(Member& member, const Session& session, bool can_run_natively,
                                    const KnownFindings* known) {
  Examination& run = member.run;
  Unrepeated apart{member.file, ending_of(run.execution)};
  const bool may_hide_crash =
      member.saved_as == FindingKind::signal && run.execution.outcome != Outcome::crash;
  const std::optional<Execution> native = can_run_natively && (!run.crash || may_hide_crash)
                                              ? native_failure(member, session)
                                              : std::nullopt;
  if (native && run.crash) Examiner::hold_against(run, native->finding().kind);
  if (run.crash && !member.is_in_flight) return std::nullopt;

  const bool by_oracle = is_named(member.file, FindingKind::oracle);
  if (native) apart.ending += ", but natively " + ending_of(*native);
  if (by_oracle) apart.ending += ", but the fuzzer's own oracle objected to it";
  if (run.crash || native || by_oracle) apart.state = Unrepeated::State::fails_elsewhere;
  if (!run.crash) member.identity = Examiner().identity_of(member.input, run);
  apart.fingerprints = member.identity.listed;
  apart.is_known = is_known(member, known);
  apart.is_in_flight = member.is_in_flight;
  return apart;
}

CrashGroup describe(Members& members, FrameNames& names) {
  std::ranges::stable_sort(members, {}, [](const Member& each) {
    return std::pair(each.run.is_silent, each.input.size());
  });
  const Crash& first = *members.front().run.crash;
  const std::optional<Crash>& corruption = members.front().corruption;
  const Crash& fault = corruption ? *corruption : first;
  CrashGroup group;
  group.finding = first.finding();
  group.finding.is_deadlock = members.front().run.execution.finding().is_deadlock;
  group.finding.is_silent = members.front().run.is_silent;
  group.finding.passed_heap_errors = members.front().run.execution.passed_heap_errors;
  group.location = names.name(Frame{first.location});
  group.input_size = members.front().input.size();
  group.kind = first.kind;
  group.address = fault.address;
  group.last_words = last_words_in(members.front().run.last_words, first.cause, names);
  if (!fault.stack.empty()) group.instruction = names.instruction(fault.stack.front());
  if (corruption) group.corruption = {corruption->kind, names.name(corruption->stack)};
  if (const std::optional<HeapBlock>& block = fault.block) {
    group.block = {block->address, block->size, names.name(block->allocated),
                   names.name(block->freed)};
  }

  std::map<std::vector<CodeLocation>, std::size_t> positions;
  for (const Member& member : members) {
    group.inputs.push_back(member.file);
    group.fingerprints.insert(member.identity.listed.begin(), member.identity.listed.end());
    std::vector<CodeLocation> path;
    std::ranges::transform(member.run.crash->stack, std::back_inserter(path), &Frame::location);
    const auto [known, is_new] = positions.try_emplace(std::move(path), group.stacks.size());
    if (is_new) group.stacks.push_back({names.name(member.run.crash->stack)});
    ++group.stacks[known->second].count;
  }
  return group;
}

void try_natively(CrashGroup& group, ByteView bytes, const Session& session) {
  const Target& target = session.settings.target;
  const InputFile& input = group.inputs.front();
  if (session.socket && group.finding.is_deadlock) {
    group.native_ending = "a deadlock cannot be told from waiting for a message";
    return;
  }
  const NativeRun run = run_natively(session, bytes, group.finding.kind);
  group.native_ending = run.obstacle;
  if (!run.obstacle.empty()) return;
  if (group.finding.in_child && !run.execution.failed() && target.no_containment) {
    group.native_ending = "a child's crash is seen only with containment";
    return;
  }
  group.native_ending = run.still_serves ? "still running" : ending_of(run.execution);
  group.repeats_natively = run.repeats(group.finding);
  // Outside Braid, nothing would stop the program from taking all the machine's memory.
  if (!*group.repeats_natively || group.finding.kind == FindingKind::out_of_memory) return;
  // The program alone would not show that, but a server's maintainer needs the conversation anyway.
  if (run.execution.in_child && !session.socket) return;
  if (!target.calls.empty()) return;  // There is no program to name.
  group.command =
      native_command(target, input.path, group.finding.kind, !run.kept_input, session.socket)
          .value_or(group.command);
}

std::vector<CrashGroup>& list_for(FindingKind kind, CrashGroups& found) {
  if (kind == FindingKind::hang) return found.hangs;
  return kind == FindingKind::out_of_memory ? found.out_of_memory : found.groups;
}

}  // namespace

std::string title_of(const Finding& finding, CrashKind kind) {
  std::string text = finding.kind == FindingKind::sanitizer
                         ? (finding.in_child ? "sanitizer in a child" : "sanitizer")
                         : finding.text();
  return kind == CrashKind::signal ? text : fmt::format("{}, {}", text, name_of(kind));
}

CrashGroups group_crashes(const StoredCampaign& campaign, const ToolSession& tool,
                          const KnownFindings* known, Hangs hangs) {
  Members saved = saved_inputs(campaign);
  CrashGroups found;
  group_objections(take_objections(saved), tool, known, found);
  if (saved.empty()) return found;
  const Target& target = tool.session().settings.target;
  std::optional<Examiner> examiner(std::in_place, tool.session());
  Members replayed;
  for (ProgressBar progress("replaying", saved.size()); Member & member : saved) {
    tool.check_interrupt();
    try {
      if (!member.is_spooled) member.input = read_input(member.file, target.max_len);
    } catch (const UsageError& error) {
      found.unrepeated.push_back({member.file, error.what(), Unrepeated::State::not_run});
      continue;
    }
    replay(replayed.emplace_back(std::move(member)), *examiner, known != nullptr, hangs);
    progress.advance();
  }
  find_corruptions(replayed, *examiner, tool);
  FrameNames names(examiner->modules(), target.sysroot);
  tool.session().socket = examiner->socket();
  examiner.reset();

  const std::optional<std::string> obstacle = obstacle_to_native_run(tool.session());
  std::map<std::uint64_t, Members> by_group;
  for (ProgressBar progress("sorting", replayed.size()); Member & member : replayed) {
    tool.check_interrupt();
    std::optional<Unrepeated> apart = set_apart(member, tool.session(), !obstacle, known);
    if (!apart) {
      Members& members = by_group[member.group()];
      members.push_back(std::move(member));
    } else if (!member.is_spooled || apart->state != Unrepeated::State::gone) {
      found.unrepeated.push_back(std::move(*apart));
    }
    progress.advance();
  }

  ProgressBar progress("examining", by_group.size());
  for (auto& [id, members] : by_group) {
    tool.check_interrupt();
    CrashGroup group = describe(members, names);
    // After a return from `main`, only the C library is on the stack, and it is not to blame.
    if (group.finding.kind != FindingKind::exit_status) {
      group.package = names.package_at(members.front().run.crash->location);
    }
    group.is_known =
        std::ranges::all_of(members, [&](const Member& each) { return is_known(each, known); });
    group.command = group.emulator_command =
        emulator_command(target, group.inputs.front().path, group.finding);
    if (!target.calls.empty()) group.c_program = c_program_for(target, group);
    const bool is_put_off = hangs == Hangs::glanced_at && group.finding.kind == FindingKind::hang;
    group.native_ending = obstacle.value_or(is_put_off ? "braid triage waits for hangs" : "");
    if (group.native_ending.empty()) try_natively(group, members.front().input, tool.session());
    list_for(group.finding.kind, found).push_back(std::move(group));
    progress.advance();
  }
  for (std::vector<CrashGroup>* list : {&found.groups, &found.hangs, &found.out_of_memory}) {
    std::ranges::stable_sort(*list, std::greater{},
                             [](const CrashGroup& group) { return group.inputs.size(); });
  }
  return found;
}

}  // namespace braid
