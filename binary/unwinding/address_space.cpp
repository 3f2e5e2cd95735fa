#include <braid/binary/unwinding/address_space.hpp>

namespace braid::binary {

void AddressSpace::assign(Machine machine, std::span<const CodeMapping> mappings,
                          std::uint32_t anonymous_module, PathOfModule path_of) {
  machine_ = std::min(machine, Machine::mipsel);
  mappings_.assign(mappings.begin(), mappings.end());
  anonymous_module_ = anonymous_module;
  path_of_ = std::move(path_of);
}

unsigned AddressSpace::word_size() const {
  return machine_ == Machine::x86_64 || machine_ == Machine::aarch64 ? 8 : 4;
}

std::optional<CodePlace> AddressSpace::find(std::uint64_t pointer) {
  for (const CodeMapping& mapping : mappings_) {
    if (pointer >= mapping.start && pointer < mapping.end) return place_in(mapping, pointer);
  }
  return std::nullopt;
}

CodePlace AddressSpace::anonymous(std::uint64_t pointer) {
  return place_in({0, 0, 0, anonymous_module_, 0}, pointer);
}

CodePlace AddressSpace::place_in(const CodeMapping& mapping, std::uint64_t pointer) {
  const std::string_view path = mapping.module != anonymous_module_ ? path_of_(mapping.module) : "";
  const bool is_runtime = mapping.is_runtime != 0;
  // Modules without a file share their entries, so that made-up ids cannot grow the map.
  const std::tuple key(path.empty() ? 0 : mapping.module, machine_, is_runtime);
  auto file = files_.find(key);
  if (file == files_.end()) {
    file = files_.try_emplace(key, std::string(path), machine_, is_runtime).first;
  }
  const bool thumb = (machine_ == Machine::arm || is_mips(machine_)) && (pointer & 1) != 0;
  const auto offset = static_cast<std::uint32_t>(pointer - mapping.file_start - (thumb ? 1 : 0));
  return {&file->second, CodeLocation{mapping.module} << 32 | offset, thumb};
}

}  // namespace braid::binary
