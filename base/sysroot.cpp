#include <braid/base/sysroot.hpp>

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>

#include <climits>

#include <braid/base/path_text.hpp>

namespace braid {
namespace {

constexpr int max_links = 40;  // The kernel's limit.

constexpr CrossLibraries all_cross_libraries[] = {
    {"/lib/ld-linux.so.2", "/usr/i686-linux-gnu", "libc6-i386-cross"},
    {"/lib/ld-linux.so.3", "/usr/arm-linux-gnueabi", "libc6-armel-cross"},
    {"/lib/ld-linux-armhf.so.3", "/usr/arm-linux-gnueabihf", "libc6-armhf-cross"},
    {"/lib/ld-linux-aarch64.so.1", "/usr/aarch64-linux-gnu", "libc6-arm64-cross"},
    {"/lib/ld.so.1", "/usr/mips-linux-gnu", "libc6-mips-cross", true},
    {"/lib/ld.so.1", "/usr/mipsel-linux-gnu", "libc6-mipsel-cross"},
};

// An unpacked image has none of these, or ordinary files in their place. Its other devices stay
// its own: the host's watchdog or flash memory is not for the guest.
constexpr std::array<std::string_view, 12> kernel_paths = {
    "/proc",        "/sys",     "/dev/null", "/dev/zero",  "/dev/full",   "/dev/random",
    "/dev/urandom", "/dev/tty", "/dev/fd",   "/dev/stdin", "/dev/stdout", "/dev/stderr"};

bool leads_to_any(std::string_view path, const std::vector<std::string>& others) {
  return std::ranges::any_of(others, [&](std::string_view each) { return is_under(each, path); });
}

std::string normalised(std::string_view path) {
  return std::filesystem::path(path).lexically_normal();
}

mode_t type_of(const std::string& path) {
  struct stat file{};
  return lstat(path.c_str(), &file) == 0 ? file.st_mode & S_IFMT : 0;
}

// As the target sees it. Sets errno if it fails, to EINVAL if the file is no link.
bool read_link(const Sysroot& root, const std::string& path, std::array<char, PATH_MAX>& link) {
  const auto read_in = [&](const std::string& layer) {
    return readlink((layer + root.folder + path).c_str(), link.data(), link.size() - 1) > 0;
  };
  if (root.overlay.empty() || !read_in(root.overlay)) {
    return (root.overlay.empty() || errno != EINVAL) && read_in({});
  }
  errno = ENOENT;
  return link.data() != removed_mark;
}

// As the kernel would after chroot. Where a part is missing, the rest is left for it to refuse.
std::optional<std::string> walk(const Sysroot& root, std::string rest, bool follow, int links = 0) {
  std::string done;
  while (rest.find_first_not_of('/') != std::string::npos) {
    const std::string part = next_part(rest);
    if (part == "..") done.erase(std::min(done.rfind('/'), done.size()));
    if (part == "." || part == "..") continue;

    const std::string next = std::string(done).append("/").append(part);
    if (is_under_any(next + rest, kernel_paths)) {
      const std::string whole = normalised(next + rest);
      return is_under_any(whole, kernel_paths) ? next + rest : walk(root, whole, follow, links);
    }
    if (rest.empty() && !follow) return root.folder + next;
    std::array<char, PATH_MAX> link{};
    if (read_link(root, next, link)) {
      if (++links > max_links) return std::nullopt;
      if (link[0] == '/') done.clear();
      rest.insert(0, link.data());
    } else if (errno == EINVAL) {
      done = next;
    } else {
      return root.folder + (next + rest);
    }
  }
  return root.folder + done + rest;
}

}  // namespace

const CrossLibraries* cross_libraries_for(std::string_view loader, bool is_big_endian) {
  const auto* found = std::ranges::find_if(all_cross_libraries, [&](const CrossLibraries& each) {
    return each.loader == loader && each.is_big_endian == is_big_endian;
  });
  return found != std::end(all_cross_libraries) ? found : nullptr;
}

Sysroot Sysroot::at(const std::string& folder) {
  const std::string canonical = folder.empty() ? "/" : std::filesystem::canonical(folder);
  return {canonical == "/" ? "" : canonical, {}, {}};
}

void Sysroot::adopt_cross_libraries(const std::string& loader, bool is_big_endian) {
  const CrossLibraries* libraries = cross_libraries_for(loader, is_big_endian);
  if (!folder.empty() || libraries == nullptr || access(loader.c_str(), F_OK) == 0) return;
  folder = libraries->folder;
  reserved.emplace_back("/bin");  // The cross compiler's tools.
  shared = {"/"};
}

bool Sysroot::sealed() const { return !folder.empty() && !is_under_any("/", shared); }

std::optional<std::string> Sysroot::resolve(std::string_view path, bool follow) const {
  if (const auto own = inside(path)) return walk(*this, std::string(*own), follow);
  // A path may start in one of the host's places and leave it, or go on into the folder.
  if (sealed() && (is_under_any(path, reserved) || is_under_any(path, shared))) {
    if (const std::string plain = normalised(path); plain != path) return resolve(plain, follow);
  }
  std::string on_host(path);
  if (folder.empty() || is_under_any(path, reserved)) return on_host;

  std::optional<std::string> found = walk(*this, on_host, follow);
  if (!found) return found;
  if (is_under_any(path, shared)) {
    const mode_t type = type_of(*found);
    return type == 0 || (type == S_IFDIR && type_of(on_host) != 0) ? on_host : found;
  }
  // realpath looks at each folder on the way to a file.
  const bool on_the_way = !follow && (leads_to_any(path, reserved) || leads_to_any(path, shared));
  return on_the_way && type_of(*found) != S_IFDIR ? on_host : found;
}

std::optional<std::string_view> Sysroot::inside(std::string_view host_path) const {
  if (folder.empty() || !is_under(host_path, folder)) return std::nullopt;
  return host_path.size() == folder.size() ? "/" : host_path.substr(folder.size());
}

}  // namespace braid
