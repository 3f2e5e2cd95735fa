#include <braid/binary/symbols.hpp>

#include <fmt/core.h>

namespace braid::binary {

std::string Place::where() const { return fmt::format("{}+{:#x}", module, address); }

std::string Place::source() const {
  if (frames.empty()) return {};
  const auto& [function, file, line, column] = frames.front();
  if (file.empty()) return function;
  const std::string position = line != 0 ? fmt::format("{}:{}", file, line) : file;
  return function.empty() ? position : fmt::format("{} at {}", function, position);
}

const ModuleFile& Symbols::file(const Module& module) {
  // Code that is in no file must not be taken for a file of that name.
  const std::string path = module.path.starts_with('[') ? "" : module.path;
  return files_.try_emplace(path, path).first->second;
}

Place Symbols::place(const Module& module, std::uint32_t offset) {
  const ModuleFile& code = file(module);
  return {module.name, code.address_of(offset).value_or(offset), code.frames_at(offset)};
}

}  // namespace braid::binary
