#include <braid/executors/fingerprints/program_code.hpp>

#include <algorithm>

#include <braid/framework/store/stored_target.hpp>

namespace braid::detail {

ProgramCode::File::File(const Module& of)
    : module(of), code(of.path), content_hash(framework::hash_of_program(of.path)) {}

const ProgramCode::File* ProgramCode::file_at(CodeLocation location) {
  const auto module = std::ranges::find(modules_, module_of(location), &Module::id);
  if (module == modules_.end() || module->path.starts_with('[')) return nullptr;
  const File& file = files_.try_emplace(module->id, *module).first->second;
  return file.code.readable() ? &file : nullptr;
}

std::optional<ProgramCode::Spot> ProgramCode::spot_at(CodeLocation location) {
  const File* file = file_at(location);
  if (file == nullptr) return std::nullopt;
  const std::uint32_t offset = offset_of(location);
  const auto known = std::ranges::find_if(regions_, [&](const Region& each) {
    return &each.file == file && each.graph.covers(offset);
  });
  Region& region = known != regions_.end() ? *known : regions_.emplace_back(*file, offset);
  const std::optional<binary::CodeGraph::Node> node = region.graph.node_at(offset);
  return node ? std::optional(Spot{&region, *node}) : std::nullopt;
}

}  // namespace braid::detail
