#include <algorithm>

#include <fmt/core.h>

#include <braid/base/text.hpp>

#include "page/page.hpp"
#include "page/table.hpp"
#include "report/sections/sections.hpp"
#include "report/sections/wording.hpp"

namespace braid::report {
namespace {

using namespace page;

constexpr std::size_t most_groups = 100;
constexpr std::size_t most_frames = 12;
constexpr std::size_t most_files = 20;

Html stack(const NamedStack& frames) {
  Html lines;
  for (const NamedFrame& frame : frames | std::views::take(most_frames)) {
    const std::string text = shortened(frame.text()) + (frame.guessed ? " (guessed)" : "");
    lines += element("div", frame.in_runtime ? muted(text) : Html(text));
  }
  if (frames.size() > most_frames) lines += element("div", muted("…"));
  return element("pre", lines);
}

std::string native_verdict(const CrashGroup& group) {
  if (!group.repeats_natively) return "Not tried: " + group.native_ending;
  return (*group.repeats_natively ? "Repeats: " : "Does not repeat: ") + group.native_ending;
}

Html card(const CrashGroup& group, bool open) {
  std::vector<Fact> rows;
  if (!group.reason.empty()) rows.push_back({"Reason", code(group.reason)});
  if (!group.last_words.empty()) {
    Html lines;
    for (const std::string& line : group.last_words) lines += element("div", line);
    rows.push_back({"Last words", element("pre", lines)});
  }
  if (group.package) {
    rows.push_back({"Package", code(group.package->name + " " + group.package->version)});
  }
  if (!group.instruction.empty()) rows.push_back({"Instruction", code(group.instruction)});
  if (group.address) rows.push_back({"Address", code(fmt::format("{:#x}", *group.address))});
  if (!group.stacks.empty()) {
    const std::size_t stacks = group.stacks.size();
    rows.push_back({stacks > 1 ? fmt::format("One of {} stacks", stacks) : "Stack",
                    stack(group.stacks.front().stack)});
  }
  if (const auto& cause = group.corruption) {
    rows.push_back({fmt::format("Caused by a {}", name_of(cause->kind)), stack(cause->stack)});
  }
  if (group.block) {
    rows.push_back({size_text(group.block->size) + ", allocated", stack(group.block->allocated)});
    if (!group.block->freed.empty()) rows.push_back({"Freed", stack(group.block->freed)});
  }
  rows.push_back({"Smallest input",
                  code(group.inputs.front().name) + muted(", " + size_text(group.input_size))});
  rows.push_back({"Natively", native_verdict(group)});
  rows.push_back({"To repeat it", code(group.command)});
  if (!group.c_program.empty()) {
    Html lines;
    for (const std::string& line : split(group.c_program, "\n")) lines += element("div", line);
    rows.push_back({"In C", element("pre", lines)});
  }

  const Html badge = group.kind == CrashKind::signal
                         ? Html()
                         : element("span", {{"class", "badge"}}, name_of(group.kind)) + " ";
  const Html heading =
      element("strong", {{"class", "bad"}}, title_of(group.finding, CrashKind::signal)) + " " +
      badge +
      (group.finding.kind == FindingKind::oracle ? Html()
                                                 : code(shortened(group.location.text()))) +
      aside(counted(group.inputs.size(), "input"));
  return folded(heading, facts(rows), open);
}

Html files(const std::string& heading,
           const std::vector<std::pair<std::string, std::string>>& all) {
  if (all.empty()) return {};
  Html lines;
  for (const auto& [name, remark] : all | std::views::take(most_files)) {
    lines += element("div", name + muted("  " + remark));
  }
  if (all.size() > most_files) lines += element("div", muted("…"));
  return folded(heading + aside(counted(all.size(), "input")), element("pre", lines));
}

Html files_kept(const std::string& heading, const Findings& findings, Kept kept) {
  std::vector<std::pair<std::string, std::string>> all;
  for (const SavedInput& input : findings.saved) {
    if (input.kept == kept) all.emplace_back(input.file.name, "");
  }
  return files(heading, all);
}

Html cards(const std::vector<CrashGroup>& groups) {
  Html html;
  for (const CrashGroup& group : groups | std::views::take(most_groups)) {
    html += card(group, html.empty());
  }
  if (groups.size() > most_groups) {
    html += paragraph(code("braid triage") + " lists all " + counted(groups.size(), "group") + ".");
  }
  return html;
}

Html files_unrepeated(const CrashGroups& crashes) {
  std::vector<std::pair<std::string, std::string>> unrepeated;
  unrepeated.reserve(crashes.unrepeated.size());
  for (const Unrepeated& each : crashes.unrepeated)
    unrepeated.emplace_back(each.input.name, each.ending);
  return files("Findings that do not repeat now", unrepeated);
}

}  // namespace

Html crashes(const Findings& findings) {
  const std::optional<CrashGroups>& grouped = findings.crashes;
  const Html found = grouped ? cards(grouped->groups) + files_unrepeated(*grouped)
                             : files_kept("Crashes, not grouped", findings, Kept::as_crash);
  return (found.empty() ? paragraph("No crash has been found.") : found) +
         (grouped ? cards(grouped->hangs) + cards(grouped->out_of_memory) : Html()) +
         files_kept("Hangs", findings, Kept::as_hang) +
         files_kept("Out of memory", findings, Kept::as_out_of_memory);
}

}  // namespace braid::report
