#include <braid/binary/module_file.hpp>

#include <elf.h>

#include <algorithm>

#include <braid/binary/disassembly/arm_modes.hpp>
#include <braid/binary/disassembly/decoder.hpp>
#include <braid/binary/elf/imports.hpp>
#include <braid/binary/functions/function_table.hpp>
#include <braid/binary/functions/source_map.hpp>

namespace braid::detail {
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
    start = next->end();
    instructions.push_back(std::move(*next));
  }
  if (start != goal.offset) instructions.clear();
  return instructions;
}

}  // namespace

// Made from the image when it is first needed.
template <class Table>
class Lazy {
 public:
  const Table& of(const ElfImage& image) { return table_ ? *table_ : table_.emplace(image); }

 private:
  std::optional<Table> table_;
};

struct ModuleFile::Contents {
  explicit Contents(const std::string& path) : image(path), decoder(image) {}

  ElfImage image;
  Decoder decoder;
  std::optional<std::vector<Function>> functions;
  Lazy<SourceMap> source;
  Lazy<ArmModes> arm_modes;
  Lazy<Imports> imports;
};

ModuleFile::ModuleFile(const std::string& path) : contents_(std::make_unique<Contents>(path)) {}
ModuleFile::~ModuleFile() = default;

bool ModuleFile::readable() const { return contents_->image.segment(PT_LOAD) != nullptr; }

std::optional<std::uint64_t> ModuleFile::address_of(std::uint32_t offset) const {
  return contents_->image.address_of(offset);
}

std::optional<std::uint32_t> ModuleFile::offset_at(std::uint64_t address) const {
  return contents_->image.offset_at(address);
}

ModuleFile::Extent ModuleFile::extent() const {
  constexpr std::uint64_t page_size = 4096;
  if (!readable()) return {};
  Extent extent{contents_->image.segment(PT_LOAD)->in_file.begin / page_size * page_size};
  for (const ElfImage::Segment& segment : contents_->image.segments()) {
    if (segment.type != PT_LOAD) continue;
    extent.end = std::max(extent.end, segment.in_file.begin + segment.memory_size);
  }
  return extent;
}

std::vector<ModuleFile::Extent> ModuleFile::code() const {
  std::vector<Extent> sections;
  for (const auto& [name, range] : contents_->image.code()) {
    if (const std::optional<std::uint32_t> begin = offset_at(range.begin)) {
      sections.push_back({*begin, *begin + (range.end - range.begin)});
    }
  }
  return sections;
}

std::span<const Function> ModuleFile::functions() const {
  if (!contents_->functions) contents_->functions = find_functions(contents_->image);
  return *contents_->functions;
}

const Function* ModuleFile::function_at(std::uint32_t offset) const {
  const std::span<const Function> all = functions();
  const auto found = std::ranges::upper_bound(all, offset, {}, &Function::end);
  return found != all.end() && found->begin <= offset ? &*found : nullptr;
}

std::vector<SourceFrame> ModuleFile::frames_at(std::uint32_t offset) const {
  const std::optional<std::uint64_t> address = address_of(offset);
  if (!address) return {};
  std::vector<SourceFrame> frames = contents_->source.of(contents_->image).frames_at(*address);
  const Function* function = function_at(offset);
  if (function == nullptr) return frames;
  if (frames.empty()) frames.emplace_back();
  // DWARF has only the bare name of a static C++ function, and the symbol has its scope too.
  std::string& name = frames.back().function;
  if (name.empty() || function->name.find('(') != std::string::npos) name = function->name;
  return frames;
}

std::map<std::string, std::vector<Statement>> ModuleFile::statements() const {
  return contents_->source.of(contents_->image).statements();
}

std::optional<Instruction> ModuleFile::instruction_at(std::uint32_t offset,
                                                      std::optional<InstructionSet> set) const {
  const std::optional<std::uint64_t> address = address_of(offset);
  if (!address) return std::nullopt;
  if (!set) {
    set = contents_->image.instruction_set();
    if (set == InstructionSet::arm) set = contents_->arm_modes.of(contents_->image).at(*address);
  }
  return set ? contents_->decoder.decode(*address, *set) : std::nullopt;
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
  const std::uint32_t step = next->set <= InstructionSet::x86_32 ? 1 : 2;
  for (std::uint32_t skipped = 0; skipped < longest_instruction && listing.empty();
       skipped += step) {
    listing = lead_up(*this, start + skipped, *next);
  }
  listing.erase(listing.begin(),
                listing.end() - static_cast<std::ptrdiff_t>(std::min(before, listing.size())));

  for (std::size_t count = 0; next && count <= after; ++count) {
    listing.push_back(*next);
    if (function != nullptr && next->end() >= function->end) break;
    next = instruction_at(next->end(), next->set);
  }
  return listing;
}

std::string ModuleFile::callee_of(const Instruction& instruction) const {
  const Imports& imports = contents_->imports.of(contents_->image);
  if (instruction.slot) return readable_name(imports.in_slot(*instruction.slot));
  const std::optional<std::uint32_t> target =
      instruction.target ? offset_at(*instruction.target) : std::nullopt;
  if (!target) return {};
  const Function* function = function_at(*target);
  const bool at_entry = function != nullptr && function->begin == *target;
  if (at_entry && function->has_symbol) return function->name;
  const std::string_view imported = imports.behind_stub(*instruction.target);
  if (!imported.empty()) return readable_name(imported) + "@plt";
  return at_entry ? function->name : "";
}

}  // namespace braid::detail
