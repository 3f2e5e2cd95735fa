#include <braid/emulator/kernel/files/paths.hpp>

#include <filesystem>

#include <braid/base/path_text.hpp>
#include <braid/emulator/kernel/files/socket_path.hpp>
#include <braid/emulator/protocol/guest_cpu.hpp>

namespace braid::runtime {
namespace {

constexpr std::size_t max_remembered = 1024;

}  // namespace

Paths::Paths(const protocol::Config& config, Jail& jail, std::uint64_t& changes)
    : given_root_{std::string(config.sysroot.get()),
                  {std::string(config.scratch.get()), std::string(config.input_path.get())},
                  lines_of(config.shared_paths.get()),
                  std::string(config.containment.overlay.get())},
      jail_(jail),
      changes_(changes),
      sealed_(root_.sealed()) {}

Sysroot Paths::first_root() const {
  if (jail_.get().empty()) return given_root_;
  return {std::string(jail_.get()), given_root_.reserved, {}, given_root_.overlay};
}

// A folder that the target has made is only in the overlay, but is known by the name that it gave.
Result Paths::change_root(PathAt path) {
  if (path.name == nullptr) return -EFAULT;
  std::error_code error;
  const std::string found = std::filesystem::canonical(path.absolute(), error);
  if (error) return -error.value();
  if (!std::filesystem::is_directory(found, error)) return -ENOTDIR;
  std::string_view folder = found;
  if (is_under(folder, root_.overlay)) folder.remove_prefix(root_.overlay.size());
  if (folder.size() > Jail::max_size) return -ENAMETOOLONG;
  if (folder.size() > 1 && folder != root_.folder) jail_.set(folder);
  follow_jail();
  return 0;
}

void Paths::follow_jail() {
  if (jail_.get() == followed_jail_) return;
  if (followed_jail_.empty()) root_outside_ = root_;
  followed_jail_ = jail_.get();
  root_ = followed_jail_.empty() ? root_outside_ : first_root();
  sealed_ = root_.sealed();
  known_ = {};
}

const char* Paths::find_loader(const std::string& loader) {
  root_.adopt_cross_libraries(loader, protocol::cpu_named(bridge_cpu_name).is_big_endian);
  loader_ = on_host({AT_FDCWD, loader.c_str()}, true).value_or("");
  return loader_.c_str();
}

std::string Paths::loader_of_next_program(const std::string& loader, bool is_big_endian) const {
  Sysroot root = first_root();
  root.adopt_cross_libraries(loader, is_big_endian);
  return root
      .resolve(loader.starts_with('/') ? loader : PathAt{AT_FDCWD, loader.c_str()}.absolute(), true)
      .value_or("");
}

Answer Paths::resolve(Syscall& call) {
  if (call.entry.socket_address != no_arg) return resolve_socket(call);
  for (std::size_t index = 0; index < call.entry.paths.size(); ++index) {
    const PathAt path = call.path(index);
    if (path.name == nullptr || *path.name == '\0') continue;
    std::optional<std::string> found = on_host(path, call.follows_link(index));
    if (!found) return -ELOOP;
    if (*found != path.name) call.substitute_path(index, std::move(*found));
  }
  return std::nullopt;
}

Answer Paths::resolve_socket(Syscall& call) {
  const std::string name = socket_path(call);
  if (name.empty()) return {};
  const auto found = on_host({AT_FDCWD, name.c_str()}, !call.entry.binds);
  if (!found) return -ELOOP;
  return *found == name || substitute_socket_path(call, *found) ? Answer() : -ENAMETOOLONG;
}

std::string_view Paths::for_guest(std::string_view host_path) const {
  if (!root_.overlay.empty() && is_under(host_path, root_.overlay)) {
    host_path.remove_prefix(root_.overlay.size());
  }
  return sealed_ ? root_.inside(host_path).value_or(host_path) : host_path;
}

std::optional<std::string> Paths::on_host(PathAt path, bool follow) {
  const std::string_view name = path.name;
  std::string absolute(name);
  if (!name.starts_with('/')) {
    absolute = PathAt{path.directory, ""}.absolute().append("/").append(name);
    if (!root_.inside(absolute)) {
      if (!sealed_) return std::string(name);
      // What stays the host's keeps its name, by which the input and served files are known.
      const std::optional<std::string> found = on_host({AT_FDCWD, absolute.c_str()}, follow);
      const bool own = found && !root_.inside(*found) && name.find("..") == std::string_view::npos;
      return own ? std::string(name) : found;
    }
  }
  if (!remembering_) return root_.resolve(absolute, follow);
  if (std::exchange(changes_seen_, changes_) != changes_) known_ = {};
  auto& known = known_[follow ? 1 : 0];
  if (known.size() >= max_remembered) known.clear();
  const auto [entry, is_new] = known.try_emplace(absolute);
  if (is_new) entry->second = root_.resolve(absolute, follow);
  return entry->second;
}

Result Paths::disguise(const Syscall& call, Result result) const {
  const bool is_directory = call.entry.buffer.holds == BufferArg::Holds::c_path;
  if (result <= 0 || (!is_directory && call.entry.buffer.holds != BufferArg::Holds::link_text)) {
    return result;
  }
  // The length that getcwd returns includes a terminator.
  const std::size_t terminator = is_directory ? 1 : 0;
  std::uint8_t* const buffer = host_bytes(call.buffer().address);
  const auto own = for_guest(text_of({buffer, static_cast<std::size_t>(result) - terminator}));
  std::memmove(buffer, own.data(), own.size());
  // Callers of readlink often count on a buffer that they have cleared.
  std::fill(buffer + own.size(), buffer + result, 0);
  return static_cast<Result>(own.size() + terminator);
}

}  // namespace braid::runtime
