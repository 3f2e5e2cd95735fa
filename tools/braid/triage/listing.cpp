#include "triage/listing.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <braid/base/text.hpp>

namespace braid {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::size_t usual_stacks = 3;
constexpr std::size_t usual_frames = 12;

std::string hex(std::uint64_t number) { return fmt::format("{:#x}", number); }

// "0 bytes after a block of 16 bytes".
std::string position_in(const CrashGroup::Block& block, std::uint64_t address) {
  const std::uint64_t end = block.address + block.size;
  const std::string relation = address < block.address
                                   ? counted(block.address - address, "byte") + " before"
                               : address >= end && address != block.address
                                   ? counted(address - end, "byte") + " after"
                                   : counted(address - block.address, "byte") + " into";
  return fmt::format("{} a {}block of {}", relation, block.freed.empty() ? "" : "freed ",
                     counted(block.size, "byte"));
}

std::string native_verdict(const CrashGroup& group) {
  if (!group.repeats_natively) return "not tried: " + group.native_ending;
  return fmt::format("{} ({})", *group.repeats_natively ? "repeats" : "does not repeat",
                     group.native_ending);
}

class Listing {
 public:
  explicit Listing(bool in_full) : in_full_(in_full) {}

  void add(const CrashGroup& group, std::size_t number) {
    const bool has_place = group.finding.kind != FindingKind::oracle;
    line(fmt::format("{}. {}{}{}", number, title_of(group.finding, group.kind),
                     has_place ? ": " + group.location.text() : "",
                     group.is_known ? " (known)" : ""));
    field("reason", group.reason);
    if (group.package) field("package", group.package->name + " " + group.package->version);
    field("inputs", with_commas(group.inputs.size()));
    field("smallest", fmt::format("{} ({})", group.inputs.front().path.native(),
                                  counted(group.input_size, "byte")));
    field("instruction", group.instruction);
    if (group.address) {
      field("address", hex(*group.address) +
                           (group.block ? ", " + position_in(*group.block, *group.address) : ""));
    }
    field("natively", native_verdict(group));
    field("command", group.command);
    if (!group.last_words.empty()) line("   last words");
    for (const std::string& words : group.last_words) line("     | " + words);

    const std::size_t shown =
        in_full_ ? group.stacks.size() : std::min(group.stacks.size(), usual_stacks);
    for (const auto& [stack, count] : std::span(group.stacks).first(shown)) {
      add(fmt::format("stack of {}", counted(count, "input")), stack);
    }
    if (shown < group.stacks.size()) {
      line(fmt::format("   and {}; --full shows all",
                       counted(group.stacks.size() - shown, "more stack")));
    }
    if (const auto& cause = group.corruption) {
      add(fmt::format("caused by a {}", name_of(cause->kind)), cause->stack);
    }
    if (group.block) {
      add("allocated by", group.block->allocated);
      add("freed by", group.block->freed);
    }
    if (!group.c_program.empty()) line("   C program");
    for (const std::string& source : split(group.c_program, "\n")) line("     " + source);
    line("");
  }

  void line(const std::string& text) { text_ += printable(text) + '\n'; }
  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  void field(std::string_view name, const std::string& value) {
    if (!value.empty()) line(fmt::format("   {:<13}{}", name, value));
  }

  void add(std::string_view title, const NamedStack& stack) {
    if (stack.empty()) return;
    line(fmt::format("   {}", title));
    // However deep the C library went, the program's frames are the ones of interest.
    const auto own = std::ranges::find(stack, false, &NamedFrame::in_runtime);
    const std::size_t wanted = usual_frames + static_cast<std::size_t>(own - stack.begin());
    const std::size_t shown = in_full_ ? stack.size() : std::min(stack.size(), wanted);
    for (std::size_t index = 0; index < shown; ++index) {
      line(fmt::format("     #{:<2}{} {}", index, stack[index].guessed ? '?' : ' ',
                       stack[index].text()));
    }
    if (shown < stack.size()) line("     ...");
  }

  bool in_full_;
  std::string text_;
};

Json or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json json_of(const NamedFrame& frame) {
  return {{"location", frame.place()},   {"module", or_null(frame.module)},
          {"offset", frame.offset},      {"function", or_null(frame.function)},
          {"file", or_null(frame.file)}, {"line", frame.line != 0 ? Json(frame.line) : Json()}};
}

Json json_of(const NamedStack& stack) {
  Json frames = Json::array();
  for (const NamedFrame& frame : stack) {
    frames.push_back(json_of(frame));
    frames.back().update({{"in_runtime", frame.in_runtime}, {"guessed", frame.guessed}});
  }
  return frames;
}

Json in_hexadecimal(const auto& fingerprints) {
  Json list = Json::array();
  for (const std::uint64_t each : fingerprints) list.push_back(fmt::format("{:016x}", each));
  return list;
}

Json json_of(const CrashGroup& group) {
  const Finding& finding = group.finding;
  const bool has_status = finding.kind == FindingKind::exit_status;
  Json json = {
      {"id", fmt::format("{:016x}", finding.group)},
      {"finding", name_of(finding.kind)},
      {"signal", finding.signal},
      {"signal_name", finding.signal != 0 ? Json(signal_name(finding.signal)) : Json()},
      {"kind", group.kind != CrashKind::signal ? name_of(group.kind) : name_of(finding.kind)},
      {"status", has_status ? Json(finding.status) : Json()},
      {"in_child", finding.in_child},
      {"check_heap", finding.is_silent},
      {"deadlock", finding.is_deadlock},
      {"oracle", or_null(finding.oracle)},
      {"reason", or_null(group.reason)},
      {"stacks", Json::array()},
      {"known", group.is_known}};
  json.update(json_of(group.location));
  json.update(
      {{"package", group.package ? Json(group.package->name) : Json()},
       {"package_version", group.package ? Json(group.package->version) : Json()},
       {"last_words", or_null(fmt::to_string(fmt::join(group.last_words, "\n")))},
       {"count", group.inputs.size()},
       {"input", group.inputs.front().path.native()},
       {"input_size", group.input_size},
       {"instruction", or_null(group.instruction)},
       {"address", group.address ? Json(hex(*group.address)) : Json()},
       {"repeats_natively", group.repeats_natively ? Json(*group.repeats_natively) : Json()},
       {"native_ending", group.native_ending},
       {"command", group.command},
       {"emulator_command", group.emulator_command},
       {"c_program", or_null(group.c_program)},
       {"caused_by", group.corruption ? json_of(group.corruption->stack) : Json()},
       {"block", nullptr}});
  if (const std::optional<CrashGroup::Block>& block = group.block) {
    json["block"] = {{"address", hex(block->address)},
                     {"size", block->size},
                     {"allocated", json_of(block->allocated)},
                     {"freed", json_of(block->freed)}};
  }
  for (const auto& [stack, count] : group.stacks) {
    json["stacks"].push_back({{"count", count}, {"frames", json_of(stack)}});
  }
  for (const InputFile& input : group.inputs) json["inputs"].push_back(input.path.native());
  json["fingerprints"] = in_hexadecimal(group.fingerprints);
  return json;
}

std::array<std::pair<const char*, const std::vector<CrashGroup>*>, 3> lists_of(
    const CrashGroups& found) {
  return {{{"groups", &found.groups},
           {"hangs", &found.hangs},
           {"out_of_memory", &found.out_of_memory}}};
}

// "3 hanging inputs in 2 groups (1 known)".
std::string tally_of(const std::vector<CrashGroup>& groups, std::string_view noun) {
  std::size_t inputs = 0;
  for (const CrashGroup& group : groups) inputs += group.inputs.size();
  const auto known = std::ranges::count(groups, true, &CrashGroup::is_known);
  return fmt::format("{} in {}{}", counted(inputs, noun), counted(groups.size(), "group"),
                     known > 0 ? fmt::format(" ({} known)", known) : "");
}

std::string summary_of(const CrashGroups& found) {
  std::string summary = tally_of(found.groups, "crashing input");
  if (!found.hangs.empty()) summary += ", " + tally_of(found.hangs, "hanging input");
  if (!found.out_of_memory.empty()) {
    summary += ", " + tally_of(found.out_of_memory, "out-of-memory input");
  }
  for (const bool in_flight : {false, true}) {
    const auto count = std::ranges::count(found.unrepeated, in_flight, &Unrepeated::is_in_flight);
    if (count == 0) continue;
    summary += fmt::format(", and {} {}", with_commas(static_cast<std::uint64_t>(count)),
                           in_flight ? "in flight" : "that did not crash again");
  }
  return summary;
}

}  // namespace

std::string listing_of(const CrashGroups& found, bool in_full) {
  Listing listing(in_full);
  std::size_t number = 0;
  for (const auto& [key, groups] : lists_of(found)) {
    for (const CrashGroup& group : *groups) listing.add(group, ++number);
  }
  for (const bool in_flight : {false, true}) {
    if (std::ranges::count(found.unrepeated, in_flight, &Unrepeated::is_in_flight) == 0) continue;
    listing.line(in_flight
                     ? "These inputs fail, and were in flight. Resume the campaign to save them:"
                     : "These did not crash again:");
    for (const Unrepeated& each : found.unrepeated) {
      if (each.is_in_flight != in_flight) continue;
      listing.line(fmt::format("   {}: {}{}", each.input.path.native(), each.ending,
                               each.is_known ? " (known)" : ""));
    }
    listing.line("");
  }
  listing.line(number == 0 && found.unrepeated.empty() ? "The campaign has no crashes."
                                                       : summary_of(found));
  return listing.text();
}

std::string json_of(const CrashGroups& found) {
  Json json;
  for (const auto& [key, groups] : lists_of(found)) {
    json[key] = Json::array();
    for (const CrashGroup& group : *groups) json[key].push_back(json_of(group));
  }
  json["unrepeated"] = Json::array();
  for (const Unrepeated& each : found.unrepeated) {
    Json entry = {{"input", each.input.path.native()}, {"ending", each.ending}};
    if (each.state == Unrepeated::State::fails_elsewhere) {
      entry.update({{"known", each.is_known}, {"fingerprints", in_hexadecimal(each.fingerprints)}});
    }
    json["unrepeated"].push_back(std::move(entry));
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace braid
