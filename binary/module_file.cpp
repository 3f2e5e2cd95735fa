#include <braid/binary/module_file.hpp>

#include <algorithm>

#include <braid/binary/functions/function_table.hpp>

namespace braid::binary {
namespace {

// Decoding that starts in mid-instruction falls into step well within this many bytes.
constexpr std::uint32_t run_up = 256;
constexpr std::uint32_t longest_instruction = 15;

// The instructions from `start`, if they lead exactly to `goal`.
std::vector<Instruction> lead_up(const ModuleFile& file, std::uint32_t start,
                                 const Instruction& goal) {
  std::vector<Instruction> instructions;
  while (start < goal.offset) {
    std::optional<Instruction> next = file.instruction_at(start, goal.set);
    if (!next) break;
    start = next->end_without_slot();
    instructions.push_back(std::move(*next));
  }
  if (start != goal.offset) instructions.clear();
  return instructions;
}

// The last few instructions of a function can pass for MIPS32, so its start is asked too.
bool is_mips16(const ModuleFile& file, std::uint32_t offset) {
  const auto looks_so = [&](std::uint32_t at) {
    return file.mips().is_mips16(static_cast<std::uint32_t>(file.address_of(at).value_or(0)));
  };
  const Function* function = file.function_at(offset);
  return looks_so(offset) || (function != nullptr && looks_so(function->begin));
}

}  // namespace

const Imports& ModuleFile::imports() const { return imports_ ? *imports_ : imports_.emplace(elf_); }

const SourceMap& ModuleFile::source_map() const {
  return source_map_ ? *source_map_ : source_map_.emplace(elf_, debug_info_.dwarf());
}

AddressRange ModuleFile::extent() const {
  constexpr std::uint64_t page_size = 4096;
  if (!readable()) return {};
  AddressRange extent{elf_.segment(PT_LOAD)->in_file.begin / page_size * page_size};
  for (const Segment& segment : elf_.segments()) {
    if (segment.type != PT_LOAD) continue;
    extent.end = std::max(extent.end, segment.in_file.begin + segment.memory_size);
  }
  return extent;
}

std::span<const Function> ModuleFile::functions() const {
  if (!functions_) functions_ = find_functions(elf_, symbols());
  return *functions_;
}

const Function* ModuleFile::function_at(std::uint32_t offset) const {
  const std::span<const Function> all = functions();
  const auto found = std::ranges::upper_bound(all, offset, {}, &Function::end);
  return found != all.end() && found->begin <= offset ? &*found : nullptr;
}

const Function* ModuleFile::function_named(std::string_view symbol) const {
  const std::span<const Function> all = functions();
  const auto found = std::ranges::find(all, readable_name(symbol), &Function::name);
  return found != all.end() ? &*found : nullptr;
}

std::vector<SourceFrame> ModuleFile::frames_at(std::uint32_t offset) const {
  const std::optional<std::uint64_t> address = address_of(offset);
  if (!address) return {};
  std::vector<SourceFrame> frames = source_map().frames_at(*address);
  const Function* function = function_at(offset);
  if (function == nullptr) return frames;
  if (frames.empty()) frames.emplace_back();
  // DWARF has only the bare name of a static C++ function, and the symbol has its scope too.
  std::string& name = frames.back().function;
  if (name.empty() || function->name.find('(') != std::string::npos) name = function->name;
  return frames;
}

std::map<std::string, std::vector<Statement>> ModuleFile::statements() const {
  return source_map().statements();
}

std::optional<Instruction> ModuleFile::instruction_at(std::uint32_t offset,
                                                      std::optional<InstructionSet> set) const {
  const std::optional<std::uint64_t> address = address_of(offset);
  if (!address) return std::nullopt;
  if (!set) {
    set = elf_.instruction_set();
    if (set == InstructionSet::arm) {
      if (!arm_modes_) arm_modes_.emplace(elf_, symbols());
      set = arm_modes_->at(*address);
    } else if (set == InstructionSet::mips && is_mips16(*this, offset)) {
      set = InstructionSet::mips16;
    }
  }
  return set ? decoder_.decode(*address, *set) : std::nullopt;
}

std::optional<Instruction> ModuleFile::decode(std::uint64_t address, bool thumb) const {
  const std::optional<InstructionSet> set = elf_.instruction_set();
  if (!set) return std::nullopt;
  const InstructionSet compressed =
      set == InstructionSet::mips ? InstructionSet::mips16 : InstructionSet::thumb;
  return decoder_.decode(address, thumb ? compressed : *set);
}

std::vector<Instruction> ModuleFile::listing(std::uint32_t offset, std::size_t before,
                                             std::size_t after) const {
  std::optional<Instruction> next = instruction_at(offset);
  if (!next) return {};
  const Function* function = function_at(offset);
  const std::size_t reach = before > 0 ? run_up + 16 * std::min<std::size_t>(before, offset) : 0;
  auto start = static_cast<std::uint32_t>(offset - std::min<std::size_t>(offset, reach));
  if (function != nullptr) start = std::max(start, function->begin);

  std::vector<Instruction> listing;
  const std::uint32_t step = next->set <= InstructionSet::x86_32 ? 1
                             : next->set == InstructionSet::mips ? 4
                                                                 : 2;
  for (std::uint32_t skipped = 0; skipped < longest_instruction && listing.empty();
       skipped += step) {
    listing = lead_up(*this, start + skipped, *next);
  }
  listing.erase(listing.begin(),
                listing.end() - static_cast<std::ptrdiff_t>(std::min(before, listing.size())));

  for (std::size_t count = 0; next && count <= after; ++count) {
    listing.push_back(*next);
    if (function != nullptr && next->end_without_slot() >= function->end) break;
    next = instruction_at(next->end_without_slot(), next->set);
  }
  return listing;
}

std::string ModuleFile::callee_of(const Instruction& instruction) const {
  const std::string_view imported = imports().called_by(instruction);
  if (instruction.slot) return readable_name(imported);
  const std::optional<std::uint32_t> target =
      instruction.target ? offset_at(*instruction.target) : std::nullopt;
  if (!target) return {};
  const Function* function = function_at(*target);
  const bool at_entry = function != nullptr && function->begin == *target;
  if (at_entry && function->has_symbol) return function->name;
  if (!imported.empty()) return readable_name(imported) + "@plt";
  return at_entry ? function->name : "";
}

}  // namespace braid::binary
