#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include <braid/base/text.hpp>

#include "page/page.hpp"
#include "page/table.hpp"
#include "report/sections/sections.hpp"
#include "report/sections/wording.hpp"

namespace braid::report {
namespace {

using namespace page;

constexpr std::size_t most_cards = 15;
constexpr std::size_t open_cards = 2;

std::string value_text(std::uint64_t bits, const Comparison& comparison) {
  if (!comparison.of_integers()) {
    return comparison.width == sizeof(float)
               ? fmt::to_string(std::bit_cast<float>(static_cast<std::uint32_t>(bits)))
               : fmt::to_string(std::bit_cast<double>(bits));
  }
  if (bits < 10) return std::to_string(bits);
  if (comparison.relation == Relation::equality) return fmt::format("{:#x}", bits);
  const unsigned unused =
      comparison.relation == Relation::signed_order ? 64 - 8 * comparison.width : 0;
  if (comparison.relation == Relation::unsigned_order) return fmt::format("{:#x} ({})", bits, bits);
  return fmt::format("{:#x} ({})", bits, static_cast<std::int64_t>(bits << unused) >> unused);
}

std::string operand_text(const Bytes& bytes) {
  const bool is_text =
      std::ranges::all_of(bytes, [](auto byte) { return byte >= ' ' && byte <= '~'; });
  return is_text ? fmt::format("\"{}\"", text_of(bytes))
                 : fmt::format("{:02x}", fmt::join(bytes, ""));
}

Html compared(const std::optional<Cause>& cause) {
  if (!cause) return muted("Not logged for this instruction");
  if (cause->call) {
    const auto [left, right] = cause->compared_in(*cause->call);
    return code(operand_text(left)) + " with " + code(operand_text(right)) +
           muted(", by " + cause->callee);
  }
  const Comparison& comparison = cause->comparison;
  constexpr const char* kinds[] = {"for equality", "signed", "unsigned", "as floats", "as floats"};
  return code(value_text(comparison.left, comparison)) + " with " +
         code(value_text(comparison.right, comparison)) +
         muted(fmt::format(", {} bits, {}", 8 * comparison.width,
                           kinds[static_cast<std::size_t>(comparison.relation)]));
}

std::string dependence_text(const Dependence& dependence, std::size_t most_stretches) {
  const auto& [bytes, on_length, approximate] = dependence;
  if (bytes.empty()) return on_length ? "the length" : "no byte found";
  return fmt::format("{} {}{}", bytes.size() > 1 ? "bytes" : "byte",
                     stretches_text(bytes, most_stretches), on_length ? ", and the length" : "");
}

Html attempts(const StuckBranch& branch, bool recorded) {
  if (!recorded) return muted("This campaign keeps no record of attempts");
  if (branch.attempts.empty()) return muted("No stage has aimed at it yet");
  Html html;
  for (const auto& [stage, times] : branch.attempts) {
    html += (html.empty() ? "" : ", ") + stage + muted(" ×" + with_commas(times));
  }
  return html;
}

Html behind(const binary::UnseenCode& unseen) {
  Html html = size_text(unseen.bytes) + " in " + counted(unseen.blocks.size(), "block");
  for (std::size_t index = 0; index < unseen.callees.size(); ++index) {
    html += muted(index == 0 ? ", calling " : ", ") + code(shortened(unseen.callees[index]));
  }
  return html;
}

class Writer {
 public:
  explicit Writer(const Findings& findings) : findings_(findings) {}

  [[nodiscard]] Html card(const StuckBranch& branch, std::size_t rank) const {
    const auto& [cause, dependence] = branch.explanation;
    Html code_side = listing(branch.site, branch.always_taken ? "always taken" : "never taken");
    const ModuleCode* elsewhere =
        cause ? findings_.executed->module_at(cause->comparison.site) : nullptr;
    if (elsewhere != nullptr && findings_.executed->block_at(cause->comparison.site) !=
                                    findings_.executed->block_at(branch.site)) {
      code_side += paragraph(muted("Decided by ") + place(cause->comparison.site)) +
                   listing(cause->comparison.site, "");
    }

    const Html caveat =
        dependence.approximate ? muted(" (approximate: the search was cut short)") : "";
    const Html story =
        facts({{"Compares", compared(cause)},
               {"Depends on",
                element("span", {{"class", "bytes"}}, dependence_text(dependence, 12)) + caveat},
               {"Example", code(findings_.replay->inputs[branch.example].file.name) +
                               muted(", " + size_text(branch.input.size()))},
               {"Reached by", counted(branch.inputs, "input")},
               {"Tried by", attempts(branch, findings_.stuck->attempts_recorded)},
               {"Behind it", behind(branch.behind)}});
    const Html dump = dependence.bytes.empty() ? Html() : hex_dump(branch.input, dependence.bytes);
    const Html heading = element("strong", std::to_string(rank)) + " " + place(branch.site) + " " +
                         element("span", {{"class", "badge"}}, dependence_text(dependence, 3)) +
                         aside(size_text(branch.behind.bytes) + " unseen");
    const Html body = element("div", code_side) + element("div", story + dump);
    return folded(heading, element("div", {{"class", "columns branch"}}, body), rank <= open_cards);
  }

  [[nodiscard]] Html table(const std::string& heading,
                           std::span<const StuckBranch> branches) const {
    if (branches.empty()) return {};
    Table rows({{"Branch"}, {"Compares"}, {"Depends on"}, {"Unseen code", Align::right}});
    for (const StuckBranch& branch : branches) {
      rows.add({place(branch.site), compared(branch.explanation.cause),
                dependence_text(branch.explanation.dependence, 3), size_text(branch.behind.bytes)});
    }
    return folded(heading + aside(with_commas(branches.size())), rows.html());
  }

 private:
  [[nodiscard]] Html place(CodeLocation site) const {
    const ModuleCode& module = *findings_.executed->module_at(site);
    binary::Place place{module.module.name, module.file.address_of(offset_of(site)).value_or(0),
                        module.file.frames_at(offset_of(site))};
    if (place.frames.empty()) return code(place.where());
    place.frames[0].function = shortened(place.frames[0].function);
    place.frames[0].file = std::filesystem::path(place.frames[0].file).filename();
    return code(place.where()) + muted(" in ") + code(place.source());
  }

  [[nodiscard]] Html listing(CodeLocation site, const std::string& remark) const {
    const ModuleCode& module = *findings_.executed->module_at(site);
    Html lines;
    for (const binary::Instruction& each : module.file.listing(offset_of(site), 7, 3)) {
      const std::string callee = shortened(module.file.callee_of(each));
      const std::string text = fmt::format("{:<7} {}{}", each.mnemonic, each.operands,
                                           callee.empty() ? "" : " <" + callee + ">");
      const bool here = each.offset == offset_of(site);
      const char* style = here ? "marked" : module.graph.executed(each.offset) ? "run" : "muted";
      const Html note = here && !remark.empty() ? "  " + element("strong", "← " + remark) : Html();
      lines += element("div", {{"class", style}},
                       muted(fmt::format("{:x}  ", each.address)) + text + note);
    }
    return element("pre", lines);
  }

  const Findings& findings_;
};

}  // namespace

Html stuck_branches(const Findings& findings) {
  const StuckBranches& stuck = *findings.stuck;
  if (stuck.count == 0)
    return paragraph("No branch that the inputs reach has unseen code behind it.");
  const auto dependent = static_cast<std::size_t>(std::ranges::count_if(
      stuck.ranked, [](const StuckBranch& each) { return each.explanation.dependence.any(); }));
  const std::size_t cards = std::min(dependent, most_cards);

  Html html = paragraph(
      muted(fmt::format("Branches that go one way only, with unseen code on the other: {}. {}",
                        with_commas(stuck.count),
                        dependent > 0 ? "These depend on the input, and hide the most."
                                      : "None was found to depend on the input.")));
  const Writer writer(findings);
  for (std::size_t index = 0; index < cards; ++index)
    html += writer.card(stuck.ranked[index], index + 1);
  const std::span all(stuck.ranked);
  return html +
         writer.table("More that depend on the input", all.subspan(cards, dependent - cards)) +
         writer.table("Others, which may need an option, another file or a failing call",
                      all.subspan(dependent));
}

}  // namespace braid::report
