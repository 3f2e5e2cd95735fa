#include <braid/emulator/containment/follow_copy.hpp>

#include <cinttypes>
#include <fstream>

#include <braid/base/files.hpp>
#include <braid/base/path_text.hpp>

namespace braid::runtime {
namespace {

struct Move {
  const std::string& from;
  const std::string& to;

  // Empty for a path that does not move.
  [[nodiscard]] std::string operator()(const std::string& path) const {
    return is_under(path, from) ? to + path.substr(from.size()) : "";
  }
};

bool share_position(int one, int other) {
  const off_t position = lseek(one, 0, SEEK_CUR);
  if (position != lseek(other, 0, SEEK_CUR) || lseek(one, 1, SEEK_CUR) < 0) return false;
  const bool followed = lseek(other, 0, SEEK_CUR) != position;
  lseek(one, position, SEEK_SET);
  return followed;
}

// Duplicates stay duplicates.
void move_descriptors(const Move& move, const Descriptors& descriptors) {
  std::vector<int> left = open_descriptors();
  std::erase_if(left, [&](int fd) {
    return descriptors.is_copy(fd) || move(PathAt{fd, ""}.absolute()).empty();
  });
  while (!left.empty()) {
    const int fd = left.front();
    const auto others = std::ranges::partition(
        left, [&](int each) { return each == fd || share_position(fd, each); });
    const UniqueFd copy(open(move(PathAt{fd, ""}.absolute()).c_str(), fcntl(fd, F_GETFL)));
    struct stat file{};
    if (fstat(fd, &file) == 0 && S_ISREG(file.st_mode)) {
      lseek(copy.get(), lseek(fd, 0, SEEK_CUR), SEEK_SET);
    }
    for (const int each : std::span(left.begin(), others.begin())) {
      dup3(copy.get(), each, (fcntl(each, F_GETFD) & FD_CLOEXEC) != 0 ? O_CLOEXEC : 0);
    }
    left.erase(left.begin(), others.begin());
  }
}

// None of them can be writable, or the file would have been copied before.
void move_shared_mappings(const Move& move) {
  std::vector<std::string> lines;
  std::ifstream maps("/proc/self/maps");
  for (std::string line; std::getline(maps, line);) {
    if (line.find(move.from) != std::string::npos) lines.push_back(line);
  }
  for (const std::string& line : lines) {
    Pages host;
    std::uint64_t offset = 0;
    if (std::sscanf(line.c_str(), "%" SCNx64 "-%" SCNx64 " %*c-%*cs %" SCNx64, &host.start,
                    &host.end, &offset) != 3) {
      continue;
    }
    const Address start = host.start - bridge_layout.on_host;
    const UniqueFd copy(open(move(line.substr(line.find('/'))).c_str(), O_RDONLY));
    if (copy && bridge_is_mapped(start)) bridge_share_file(start, host.size(), copy.get(), offset);
  }
}

}  // namespace

void follow_copy(const std::string& real, const std::string& copy, const Descriptors& descriptors) {
  const Move move{real, copy};
  move_descriptors(move, descriptors);
  move_shared_mappings(move);
  const std::string directory = move(PathAt{AT_FDCWD, ""}.absolute());
  if (!directory.empty()) std::ignore = chdir(directory.c_str());
}

}  // namespace braid::runtime
