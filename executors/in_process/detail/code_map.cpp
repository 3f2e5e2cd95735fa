#include <braid/executors/in_process/detail/code_map.hpp>

#include <link.h>

#include <span>
#include <string_view>

#include <braid/base/bytes.hpp>

namespace braid::detail::harness {
namespace {

struct Segment {
  std::uintptr_t start;
  std::uintptr_t size;
  CodeLocation location;  // Of its start.
};

// The read-only ones, those of the program first.
std::array<Segment, 1024> segments;
std::size_t segment_count = 0;

int add_module(dl_phdr_info* module, std::size_t /*size*/, void* /*unused*/) {
  const std::string_view path = module->dlpi_name;
  const CodeLocation name = content_hash(view_of(path.substr(path.rfind('/') + 1))) << 48;
  for (const ElfW(Phdr) & header : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
    if (header.p_type != PT_LOAD || (header.p_flags & PF_W) != 0) continue;
    if (segment_count == segments.size()) return 1;
    segments[segment_count++] = {module->dlpi_addr + header.p_vaddr, header.p_memsz,
                                 name | header.p_offset};
  }
  return 0;
}

const Segment* segment_of(std::uintptr_t address) {
  for (const Segment& segment : std::span(segments).first(segment_count)) {
    if (address - segment.start < segment.size) return &segment;
  }
  return nullptr;
}

}  // namespace

void map_code() {
  segment_count = 0;
  dl_iterate_phdr(add_module, nullptr);
}

std::vector<std::string> loaded_files() {
  std::vector<std::string> files = {"/proc/self/exe"};
  const auto add = [](dl_phdr_info* module, std::size_t /*size*/, void* list) {
    const std::string_view path = module->dlpi_name;
    if (path.find('/') != path.npos) static_cast<decltype(files)*>(list)->emplace_back(path);
    return 0;
  };
  dl_iterate_phdr(add, &files);
  return files;
}

CodeLocation locate(const void* address) {
  const auto number = reinterpret_cast<std::uintptr_t>(address);
  const Segment* segment = segment_of(number);
  return segment != nullptr ? segment->location + (number - segment->start)
                            : static_cast<std::uint32_t>(number);
}

bool is_read_only(const void* address) {
  return segment_of(reinterpret_cast<std::uintptr_t>(address)) != nullptr;
}

}  // namespace braid::detail::harness
