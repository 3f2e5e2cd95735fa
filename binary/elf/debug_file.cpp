#include <braid/binary/elf/debug_file.hpp>

#include <elfutils/libdwelf.h>
#include <fcntl.h>

#include <algorithm>
#include <array>
#include <memory>
#include <vector>

#include <boost/crc.hpp>
#include <fmt/format.h>

namespace braid::detail {
namespace {

namespace fs = std::filesystem;

bool has_build_id(const UniqueFd& file, ByteView wanted) {
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_begin(file.get(), ELF_C_READ_MMAP, nullptr),
                                                elf_end);
  const void* id = nullptr;
  const ssize_t size = elf ? dwelf_elf_gnu_build_id(elf.get(), &id) : 0;
  return size > 0 && std::ranges::equal(wanted, ByteView(static_cast<const std::uint8_t*>(id),
                                                         static_cast<std::size_t>(size)));
}

std::uint32_t crc_of(const UniqueFd& file) {
  boost::crc_32_type crc;
  std::array<char, 1 << 16> chunk{};
  for (ssize_t size = 0; (size = read(file.get(), chunk.data(), chunk.size())) > 0;) {
    crc.process_bytes(chunk.data(), static_cast<std::size_t>(size));
  }
  return crc.checksum();
}

std::vector<fs::path> candidates(const fs::path& module, const DebugClues& clues) {
  const fs::path folder = module.parent_path();
  std::vector<fs::path> paths;
  if (!clues.link.empty()) paths = {folder / clues.link, folder / ".debug" / clues.link};
  for (fs::path root = folder;; root = root.parent_path()) {
    const fs::path store = root / "usr/lib/debug";
    if (!clues.build_id.empty()) {
      paths.push_back(store / fmt::format(".build-id/{:02x}/{:02x}.debug", clues.build_id[0],
                                          fmt::join(clues.build_id.subspan(1), "")));
    }
    if (!clues.link.empty()) paths.push_back(store / folder.lexically_relative(root) / clues.link);
    if (!root.has_relative_path()) return paths;
  }
}

}  // namespace

std::string find_debug_file(const fs::path& module, const DebugClues& clues) {
  std::error_code absent;
  for (const fs::path& path : candidates(fs::absolute(module, absent), clues)) {
    const UniqueFd file = open_regular_file(path);
    if (!file || fs::equivalent(path, module, absent)) continue;
    if (clues.build_id.empty() ? crc_of(file) == clues.link_crc
                               : has_build_id(file, clues.build_id)) {
      return path;
    }
  }
  return {};
}

UniqueFd open_regular_file(const fs::path& path) {
  std::error_code absent;
  if (!fs::is_regular_file(path, absent)) return {};
  return UniqueFd(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
}

int duplicate(const UniqueFd& file) { return fcntl(file.get(), F_DUPFD_CLOEXEC, 0); }

}  // namespace braid::detail
