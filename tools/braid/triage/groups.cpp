#include "triage/groups.hpp"

#include <algorithm>
#include <map>
#include <set>

#include <fmt/core.h>

#include <braid/executors/qemu/examiner.hpp>
#include <braid/framework/detail/progress_bar.hpp>
#include <braid/framework/error.hpp>
#include <braid/framework/text.hpp>

#include "triage/commands.hpp"
#include "triage/frame_names.hpp"
#include "triage/last_words.hpp"
#include "triage/native_run.hpp"

namespace braid {
namespace {

struct Member {
  InputFile file;
  std::uint64_t size;
  Crash crash;
  Identity identity;
};

struct Members {
  std::vector<Member> all;
  std::uint64_t smallest_size = ~std::uint64_t{0};
  std::string error_output;  // Of the smallest.
};

std::string ending_of(const Execution& execution) {
  if (execution.outcome == Outcome::crash) return execution.finding().text();
  if (execution.outcome == Outcome::exit) return fmt::format("exit {}", execution.code);
  return execution.outcome == Outcome::timeout ? "timeout" : "out of memory";
}

class Replay {
 public:
  Replay(const ToolSession& tool, const KnownFindings* known)
      : session_(tool.session()), known_(known), examiner_(session_) {}

  void add(const InputFile& file, bool was_hang) {
    Bytes input;
    try {
      input = read_input(file, session_.settings.target.max_len);
    } catch (const UsageError& error) {
      return unrepeated.push_back({file, error.what(), Unrepeated::State::not_run});
    }
    Examination run = was_hang ? examiner_.examine_hang(input) : examiner_.examine(input);
    // The emulator may be all that makes a run slow.
    if (!was_hang && !run.execution.failed()) run.crash.reset();
    const Identity identity = known_ != nullptr ? examiner_.identity_of(input, run) : Identity{};
    if (!run.crash) {
      Unrepeated& gone = unrepeated.emplace_back(Unrepeated{file, ending_of(run.execution)});
      gone.fingerprints = identity.listed;
      gone.is_known = known_ != nullptr && known_->contains(identity.sought);
      return;
    }
    Members& members = by_group[run.crash->group()];
    if (input.size() < members.smallest_size) {
      members.smallest_size = input.size();
      members.error_output = std::move(run.last_words);
    }
    members.all.push_back({file, input.size(), std::move(*run.crash), identity});
  }

  [[nodiscard]] std::vector<Module> modules() const { return examiner_.modules(); }
  void stop() { examiner_ = {}; }

  std::map<std::uint64_t, Members> by_group;
  std::vector<Unrepeated> unrepeated;

 private:
  const Session& session_;
  const KnownFindings* known_;
  Examiner examiner_;
};

CrashGroup describe(Members& members, FrameNames& names) {
  std::ranges::stable_sort(members.all, {}, &Member::size);
  const Crash& first = members.all.front().crash;
  CrashGroup group;
  group.finding = first.finding();
  group.location = names.name(Frame{first.location});
  group.input_size = members.smallest_size;
  group.kind = first.kind;
  group.address = first.address;
  group.last_words = last_words_in(members.error_output, first.cause, names);
  if (!first.stack.empty()) group.instruction = names.instruction(first.stack.front());
  if (const std::optional<HeapBlock>& block = first.block) {
    group.block = {block->address, block->size, names.name(block->allocated),
                   names.name(block->freed)};
  }

  std::map<std::vector<CodeLocation>, std::size_t> positions;
  for (const Member& member : members.all) {
    group.inputs.push_back(member.file);
    group.fingerprints.insert(member.identity.listed.begin(), member.identity.listed.end());
    std::vector<CodeLocation> path;
    std::ranges::transform(member.crash.stack, std::back_inserter(path), &Frame::location);
    const auto [known, is_new] = positions.try_emplace(std::move(path), group.stacks.size());
    if (is_new) group.stacks.push_back({names.name(member.crash.stack)});
    ++group.stacks[known->second].count;
  }
  return group;
}

void try_natively(CrashGroup& group, const Session& session) {
  const Target& target = session.settings.target;
  const InputFile& input = group.inputs.front();
  const NativeRun run =
      run_natively(session, read_input(input, target.max_len), group.finding.kind);
  if (group.finding.in_child && !run.execution.failed()) {
    group.native_ending = "only the emulator sees a child's crash";
    return;
  }
  group.native_ending = ending_of(run.execution);
  group.repeats_natively = run.repeats(group.finding);
  // Outside Braid, nothing would stop the program from taking all the machine's memory.
  if (!*group.repeats_natively || group.finding.kind == FindingKind::out_of_memory) return;
  group.command = native_command(target, input.path, group.finding.kind, !run.kept_input)
                      .value_or(group.command);
}

// Such a crash needs something that the emulator does otherwise.
void try_natively(Unrepeated& unrepeated, const Session& session) {
  const Target& target = session.settings.target;
  const Execution execution =
      run_natively(session, read_input(unrepeated.input, target.max_len), FindingKind::signal)
          .execution;
  const bool by_status = execution.outcome == Outcome::exit &&
                         std::ranges::count(target.crash_exit_codes, execution.code) > 0;
  if (execution.outcome != Outcome::crash && !by_status) return;
  unrepeated.ending += ", but natively " + ending_of(execution);
  unrepeated.state = Unrepeated::State::fails_elsewhere;
}

void examine_unrepeated(Unrepeated& unrepeated, const Session& session, bool can_run_natively) {
  if (unrepeated.state == Unrepeated::State::not_run) return;
  const std::string oracle = fmt::format(",kind:{}", name_of(FindingKind::oracle));
  if (unrepeated.input.path.filename().native().find(oracle) != std::string::npos) {
    unrepeated.ending += ", but the fuzzer's own oracle objected to it";
    unrepeated.state = Unrepeated::State::fails_elsewhere;
  } else if (can_run_natively) {
    try_natively(unrepeated, session);
  }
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
                          const KnownFindings* known) {
  std::vector<std::pair<InputFile, bool>> files;
  for (const std::string_view folder : {"crashes", "hangs", "oom"}) {
    for (InputFile& file : campaign.inputs(folder)) {
      files.emplace_back(std::move(file), folder == "hangs");
    }
  }
  if (files.empty()) return {};
  Replay replay(tool, known);
  for (detail::ProgressBar progress("replaying", files.size());
       const auto& [file, was_hang] : files) {
    tool.check_interrupt();
    replay.add(file, was_hang);
    progress.advance();
  }
  const Target& target = tool.session().settings.target;
  FrameNames names(replay.modules(), target.sysroot);
  replay.stop();

  const std::optional<std::string> obstacle = obstacle_to_native_run(target);
  CrashGroups found{.unrepeated = std::move(replay.unrepeated)};
  detail::ProgressBar progress("examining", replay.by_group.size() + found.unrepeated.size());
  for (auto& [id, members] : replay.by_group) {
    tool.check_interrupt();
    CrashGroup group = describe(members, names);
    // After a return from `main`, only the C library is on the stack, and it is not to blame.
    if (group.finding.kind != FindingKind::exit_status) {
      group.package = names.package_at(members.all.front().crash.location);
    }
    group.is_known = known != nullptr && std::ranges::all_of(members.all, [&](const Member& each) {
                       return known->contains(each.identity.sought);
                     });
    group.command = group.emulator_command =
        emulator_command(target, group.inputs.front().path, group.finding);
    group.native_ending = obstacle.value_or("");
    if (!obstacle) try_natively(group, tool.session());
    list_for(group.finding.kind, found).push_back(std::move(group));
    progress.advance();
  }
  for (Unrepeated& each : found.unrepeated) {
    examine_unrepeated(each, tool.session(), !obstacle);
    progress.advance();
  }
  for (std::vector<CrashGroup>* list : {&found.groups, &found.hangs, &found.out_of_memory}) {
    std::ranges::stable_sort(*list, std::greater{},
                             [](const CrashGroup& group) { return group.inputs.size(); });
  }
  return found;
}

}  // namespace braid
