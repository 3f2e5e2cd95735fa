#include <braid/executors/qemu/runtime/paths.hpp>

#include <sys/socket.h>
#include <sys/un.h>

#include <ranges>

#include <braid/executors/qemu/runtime/file_journal.hpp>

namespace braid::runtime {
namespace {

constexpr std::size_t max_remembered = 1024;

// The framework's `split` would bring two shared libraries with it, and make every fork dearer.
std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines;
  for (const auto line : std::views::split(text, '\n'))
    lines.emplace_back(line.begin(), line.end());
  return lines;
}

}  // namespace

Paths::Paths(const protocol::Config& config)
    : root_{std::string(config.sysroot.get()),
            {std::string(config.scratch.get()), std::string(config.input_path.get())},
            lines_of(config.shared_paths.get())},
      sealed_(root_.sealed()) {}

const char* Paths::find_loader(const std::string& loader) {
  root_.adopt_cross_libraries(loader);
  loader_ = on_host({AT_FDCWD, loader.c_str()}, true).value_or("");
  return loader_.c_str();
}

Answer Paths::resolve(Syscall& call, const Traits& traits) {
  if (call.number == SYS_bind || call.number == SYS_connect) return resolve_socket(call, 1);
  if (call.number == SYS_sendto) return resolve_socket(call, 4);
  for (std::size_t index = 0; index < traits.paths.size(); ++index) {
    const PathAt path = path_in(call, traits.paths[index]);
    if (path.name == nullptr || *path.name == '\0') continue;
    std::optional<std::string> found = on_host(path, follows_link(call, index));
    if (!found) return -ELOOP;
    if (*found != path.name) call.substitute_string(traits.paths[index].path, std::move(*found));
  }
  return std::nullopt;
}

Answer Paths::resolve_socket(Syscall& call, std::uint8_t place) {
  constexpr std::size_t path_offset = offsetof(sockaddr_un, sun_path);
  const std::uint64_t size = static_cast<std::uint32_t>(call.args[place + 1]);
  sockaddr_un address{};
  if (size > sizeof address || !bridge_can_access(call.args[place], size, PROT_READ)) return {};
  std::memcpy(&address, host_bytes(call.args[place]), size);
  const std::string name(address.sun_path, strnlen(address.sun_path, sizeof address.sun_path));
  if (address.sun_family != AF_UNIX || name.empty()) return {};

  const auto found = on_host({AT_FDCWD, name.c_str()}, call.number != SYS_bind);
  if (!found) return -ELOOP;
  if (*found == name) return {};
  if (found->size() >= sizeof address.sun_path) return -ENAMETOOLONG;
  address.sun_path[found->copy(address.sun_path, found->size())] = '\0';
  call.substitute(place, bytes_in(address));
  call.args[place + 1] = path_offset + found->size() + 1;
  return {};
}

std::optional<std::string> Paths::on_host(PathAt path, bool follow) {
  const std::string_view name = path.name;
  std::string absolute(name);
  if (!name.starts_with('/')) {
    absolute = absolute_name({path.directory, ""}).append("/").append(name);
    if (!root_.inside(absolute)) {
      if (!sealed_) return std::string(name);
      // What stays the host's keeps its name, by which the input and served files are known.
      const std::optional<std::string> found = on_host({AT_FDCWD, absolute.c_str()}, follow);
      const bool own = found && !root_.inside(*found) && name.find("..") == std::string_view::npos;
      return own ? std::string(name) : found;
    }
  }
  if (!remembering_) return root_.resolve(absolute, follow);
  auto& known = known_[follow ? 1 : 0];
  if (known.size() >= max_remembered) known.clear();
  const auto [entry, is_new] = known.try_emplace(absolute);
  if (is_new) entry->second = root_.resolve(absolute, follow);
  return entry->second;
}

Result Paths::disguise(const Syscall& call, Result result) const {
  const bool is_directory = call.number == SYS_getcwd;
  const bool gives_path =
      is_directory || call.number == SYS_readlink || call.number == SYS_readlinkat;
  if (!sealed_ || result <= 0 || !gives_path) return result;
  // The length that getcwd returns includes a terminator.
  const std::size_t terminator = is_directory ? 1 : 0;
  std::uint8_t* const buffer =
      host_bytes(call.args[is_directory ? 0 : (call.number == SYS_readlink ? 1 : 2)]);
  const auto own = for_guest(text_of({buffer, static_cast<std::size_t>(result) - terminator}));
  std::memmove(buffer, own.data(), own.size());
  // Callers of readlink often count on a buffer that they have cleared.
  std::fill(buffer + own.size(), buffer + result, 0);
  return static_cast<Result>(own.size() + terminator);
}

void Paths::forget() {
  if (remembering_) known_ = {};
}

}  // namespace braid::runtime
