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

constexpr std::size_t most_modules_in_detail = 8;
constexpr std::size_t blocks_to_load = 20;  // Merely loading a library runs about so many.
constexpr std::size_t most_entered = 200;
constexpr std::size_t most_unentered = 50;

struct Tally {
  const binary::Function* function;
  std::uint64_t blocks = 0;
  std::uint64_t blocks_run = 0;
  std::uint64_t bytes = 0;
  std::uint64_t bytes_run = 0;

  [[nodiscard]] std::uint64_t unseen() const { return bytes - bytes_run; }
};

struct ModuleTally {
  const ModuleCode* code;
  std::vector<Tally> entered{};  // Both lists have the most unseen code first.
  std::vector<Tally> unentered{};
  std::uint64_t bytes = 0;
  std::uint64_t bytes_run = 0;
  std::uint64_t blocks_run = 0;
};

Tally tally_of(const binary::Function& function, const FlowGraph::Blocks& blocks) {
  Tally tally{&function};
  for (const auto& [begin, block] : std::ranges::subrange(blocks.lower_bound(function.begin),
                                                          blocks.lower_bound(function.end))) {
    ++tally.blocks;
    tally.bytes += block.size();
    tally.blocks_run += block.executed ? 1 : 0;
    tally.bytes_run += block.executed ? block.size() : 0;
  }
  if (tally.blocks_run == 0) tally.bytes = function.end - function.begin;
  return tally;
}

ModuleTally tally_of(const ModuleCode& code) {
  ModuleTally module{&code};
  for (const binary::Function& function : code.file.functions()) {
    const Tally tally = tally_of(function, code.graph.blocks());
    (tally.blocks_run > 0 ? module.entered : module.unentered).push_back(tally);
    module.bytes += tally.bytes;
    module.bytes_run += tally.bytes_run;
    module.blocks_run += tally.blocks_run;
  }
  std::ranges::stable_sort(module.entered, std::greater(), &Tally::unseen);
  std::ranges::stable_sort(module.unentered, std::greater(), &Tally::unseen);
  return module;
}

Html share_of(std::uint64_t part, std::uint64_t all) {
  return share(static_cast<double>(part), static_cast<double>(all));
}

std::string fraction(std::uint64_t part, std::uint64_t all) {
  return fmt::format("{} of {}", with_commas(part), with_commas(all));
}

Html function_table(const ModuleCode& module, const std::vector<Tally>& tallies, std::size_t most) {
  Table table({{"Function"},
               {"Address"},
               {"Blocks run", Align::right},
               {"Unseen code", Align::right},
               {"Code run", Align::right}});
  for (const Tally& tally : tallies | std::views::take(most)) {
    const std::uint64_t address = module.file.address_of(tally.function->begin).value_or(0);
    table.add({code(shortened(tally.function->name)), code(fmt::format("{:#x}", address)),
               tally.blocks_run > 0 ? fraction(tally.blocks_run, tally.blocks) : "none",
               size_text(tally.unseen()), share_of(tally.bytes_run, tally.bytes)});
  }
  if (tallies.size() <= most) return table.html();
  return table.html() + paragraph(muted(fmt::format("{} more have less unseen code. ",
                                                    with_commas(tallies.size() - most)) +
                                        code("braid cov") + " exports all."));
}

Html function_tables(const ModuleTally& module) {
  const Html name = code(module.code->module.name);
  Html html = folded(name + ": " + counted(module.entered.size(), "function") + " entered",
                     function_table(*module.code, module.entered, most_entered));
  if (module.unentered.empty()) return html;
  return html +
         folded(name + ": " + counted(module.unentered.size(), "function") + " never entered",
                function_table(*module.code, module.unentered, most_unentered));
}

}  // namespace

Html coverage(const Findings& findings) {
  std::vector<ModuleTally> modules;
  for (const ModuleCode& each : findings.executed->modules()) modules.push_back(tally_of(each));
  std::ranges::stable_sort(modules, std::greater(), &ModuleTally::bytes_run);

  Table table({{"Module"},
               {"Functions entered", Align::right},
               {"Blocks run", Align::right},
               {"Code", Align::right},
               {"Code run", Align::right}});
  Html details;
  for (std::size_t index = 0; index < modules.size(); ++index) {
    const ModuleTally& each = modules[index];
    table.add({code(each.code->module.name),
               fraction(each.entered.size(), each.entered.size() + each.unentered.size()),
               with_commas(each.blocks_run), size_text(each.bytes),
               share_of(each.bytes_run, each.bytes)});
    if (index < most_modules_in_detail && (index == 0 || each.blocks_run > blocks_to_load))
      details += function_tables(each);
  }
  if (findings.executed->assumes_returns()) {
    details += paragraph(muted("To save time, these figures assume that calls return. " +
                               code("braid cov") + " checks each."));
  }
  return table.html() + details;
}

}  // namespace braid::report
