#include "triage/frame_names.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <braid/binary/functions/standard_library.hpp>

namespace braid {

std::string NamedFrame::place() const {
  return module.empty() ? "unknown" : fmt::format("{}+{:#x}", module, address);
}

std::string NamedFrame::text() const {
  std::string text = place();
  if (!function.empty()) text += " in " + function;
  if (!file.empty()) text += " at " + file;
  if (!file.empty() && line != 0) text += fmt::format(":{}", line);
  return text;
}

const Module* FrameNames::module_at(CodeLocation location) const {
  const auto found = std::ranges::find(modules_, module_of(location), &Module::id);
  return found != modules_.end() ? &*found : nullptr;
}

NamedFrame FrameNames::name(const Frame& frame) {
  const auto [entry, is_new] = known_.try_emplace(frame.location);
  NamedFrame& named = entry->second;
  if (const Module* module = is_new ? module_at(frame.location) : nullptr) {
    named.offset = offset_of(frame.location);
    const binary::Place place = symbols_.place(*module, named.offset);
    named.module = place.module;
    named.address = place.address;
    const binary::Function* function = symbols_.file(*module).function_at(named.offset);
    if (!place.frames.empty()) {
      // The program's own line says more than that of a template which was inlined into it.
      const auto own = std::ranges::find_if(place.frames, [](const binary::SourceFrame& each) {
        return !each.file.empty() && !binary::is_standard_source(each.file);
      });
      const binary::SourceFrame& source = own != place.frames.end() ? *own : place.frames.front();
      const bool made_up = function != nullptr && !function->has_symbol && source.file.empty();
      named.function = made_up ? "" : source.function;
      named.file = source.file;
      named.line = source.line;
    }
  }
  named.in_runtime = frame.in_runtime;
  named.guessed = frame.guessed;
  return named;
}

NamedStack FrameNames::name(const Stack& stack) {
  NamedStack named;
  for (const Frame& frame : stack) named.push_back(name(frame));
  return named;
}

NamedFrame FrameNames::name(const std::string& module, std::uint64_t address) {
  // The loader knows a library by a link, whose name is the start of the file's.
  auto found = std::ranges::find(modules_, module, &Module::name);
  if (found == modules_.end()) {
    found = std::ranges::find_if(
        modules_, [&](const Module& each) { return each.name.starts_with(module + '.'); });
  }
  if (found == modules_.end()) return {};
  const std::optional<std::uint32_t> offset = symbols_.file(*found).offset_at(address);
  return offset ? name(Frame{CodeLocation{found->id} << 32 | *offset}) : NamedFrame{};
}

std::optional<Package> FrameNames::package_at(CodeLocation location) {
  const Module* module = module_at(location);
  if (module == nullptr || module->path.starts_with('[')) return std::nullopt;
  if (!packages_.contains(module->id)) packages_[module->id] = package_of(module->path, sysroot_);
  return packages_[module->id];
}

std::string FrameNames::instruction(const Frame& frame) {
  const Module* module = module_at(frame.location);
  if (module == nullptr) return {};
  const binary::ModuleFile& file = symbols_.file(*module);
  const std::optional<std::uint64_t> address = file.address_of(offset_of(frame.location));
  const auto found = address ? file.decode(*address, frame.thumb) : std::nullopt;
  return found ? found->text() : "";
}

}  // namespace braid
