#include "triage/objections.hpp"

#include <algorithm>
#include <map>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>

#include "replay/judge.hpp"

namespace braid {
namespace {

struct Objected {
  InputFile file;
  Bytes input;
  std::string reason;
  std::string command;
};

// An objection has no place in the code, so each input has its own fingerprint.
CrashGroup group_of(const std::string& oracle, std::vector<Objected> members,
                    const KnownFindings* known) {
  std::ranges::stable_sort(members, {}, [](const Objected& each) { return each.input.size(); });
  CrashGroup group;
  group.finding = {
      .kind = FindingKind::oracle, .group = content_hash(view_of(oracle)), .oracle = oracle};
  group.is_known = known != nullptr;
  for (const Objected& member : members) {
    group.inputs.push_back(member.file);
    group.fingerprints.insert(content_hash(member.input));
    group.is_known = group.is_known && known->contains({content_hash(member.input)});
  }
  const Objected& smallest = members.front();
  group.input_size = smallest.input.size();
  group.reason = printable(smallest.reason);
  group.native_ending = "the oracle is part of the fuzzer";
  group.command = group.emulator_command = smallest.command;
  return group;
}

}  // namespace

void group_objections(const std::vector<InputFile>& files, const ToolSession& tool,
                      const KnownFindings* known, CrashGroups& found) {
  std::map<std::filesystem::path, Judge> judges;  // By instance, since each may be another fuzzer.
  std::map<std::string, std::vector<Objected>> by_oracle;
  for (const InputFile& file : files) {
    tool.check_interrupt();
    Bytes input;
    try {
      input = read_input(file, tool.session().settings.target.max_len);
      Judge& judge = judges.try_emplace(file.path.parent_path(), file.path).first->second;
      const auto [oracle, text] = judge.verdict_on(input);
      if (!oracle.empty()) {
        by_oracle[oracle].push_back({file, std::move(input), text, judge.command_for(file.path)});
      } else if (text == "none") {
        found.unrepeated.push_back({file, "no oracle objects to it now"});
      } else {
        found.unrepeated.push_back(
            {file, text, Unrepeated::State::fails_elsewhere, {content_hash(input)}});
      }
    } catch (const UsageError& error) {
      found.unrepeated.push_back({file, error.what(), Unrepeated::State::not_run});
    }
  }
  for (auto& [oracle, members] : by_oracle)
    found.groups.push_back(group_of(oracle, std::move(members), known));
}

}  // namespace braid
