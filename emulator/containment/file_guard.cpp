#include <braid/emulator/containment/file_guard.hpp>

#include <sys/inotify.h>

#include <filesystem>

#include <braid/base/path_text.hpp>
#include <braid/base/process/processes.hpp>
#include <braid/emulator/containment/follow_copy.hpp>
#include <braid/emulator/kernel/files/own_files.hpp>
#include <braid/emulator/kernel/files/socket_path.hpp>

namespace braid::runtime {
namespace {

using Layer = Place::Layer;
using Links = Overlay::Links;

// The start of a long log is of no use to a program that only appends to it.
constexpr std::uint64_t longest_copied_log = 1 << 20;

bool opens_nameless_file(const Syscall& call) {
  return (call.open_flags() & O_TMPFILE) == O_TMPFILE;
}

// A final slash still asks for a folder.
void move_path(Syscall& call, std::size_t index, std::string path) {
  if (std::string_view(call.path(index).name).ends_with('/')) path += '/';
  call.substitute_path(index, std::move(path));
}

// The bytes that a call is certain to want on the disk. One that copies between files is usually
// given a larger count than there is data.
std::uint64_t bytes_wanted(const Syscall& call) {
  if (call.entry.file_size != no_arg) return call.file_size();
  if (call.entry.buffer.address == no_arg) return call.entry.count != no_arg ? 1 : 0;
  std::uint64_t total = 0;
  call.each_buffer(UINT64_MAX, [&](Buffer part) { total += part.size; });
  return total;
}

}  // namespace

FileGuard::FileGuard(protocol::Channel& channel, const protocol::Config& config,
                     const Lifecycle& lifecycle, const Descriptors& descriptors)
    : config_(config),
      control_(channel.control),
      lifecycle_(lifecycle),
      descriptors_(descriptors),
      contained_(config.containment.on),
      ledger_(channel, config),
      overlay_(channel, config),
      writable_(lines_of(config.containment.writable.get())),
      copied_{std::string(config.containment.working_directory.get())} {
  if (!config.sysroot.get().empty()) copied_.emplace_back(config.sysroot.get());
}

// With containment they are there already, unless the user wants them real.
void FileGuard::copy_logs() {
  for (const int fd : contained_ ? std::vector<int>() : open_descriptors()) {
    if (!opens_log(fcntl(fd, F_GETFL))) continue;
    const std::string name = PathAt{fd, ""}.absolute();
    const Place place = overlay_.find({AT_FDCWD, name.c_str()}, true, Links::all);
    if (place.layer != Layer::real || place.type != S_IFREG || is_own_output(place) ||
        belongs_to_kernel(name) || is_under(name, config_.scratch.get()) ||
        is_under_any(name, writable_)) {
      continue;
    }
    std::error_code no_size;
    const bool is_short = std::filesystem::file_size(name, no_size) <= longest_copied_log;
    if (overlay_.prepare(place, is_short) == 0) {
      follow_copy(place.name, overlay_.copy_of(place), descriptors_);
    }
  }
}

void FileGuard::take_snapshot() {
  snapshot_.emplace(std::string(config_.scratch.get()), std::string(config_.input_path.get()));
  used_ = left_changes_ = false;
}

void FileGuard::undo() {
  if (snapshot_) snapshot_->restore();
  overlay_.look_again();
  if (left_changes_) known_ = {};
  used_ = left_changes_ = false;
}

// A search takes two calls for each part of the path. While the descriptors are virtual, the files
// and the working directory are still the snapshot's, so earlier runs have the answer.
Place FileGuard::find_to_read(PathAt path, bool follow, Links links) {
  constexpr std::size_t most_known = 1024;
  if (!descriptors_.is_virtual() || links == Links::all ||
      (*path.name != '/' && path.directory != AT_FDCWD)) {
    return overlay_.find(path, follow, links);
  }
  auto& known = known_[follow ? 1 : 0];
  if (const auto found = known.find(path.name); found != known.end()) return found->second;
  if (known.size() >= most_known) known.clear();
  return known[path.name] = overlay_.find(path, follow, links);
}

Answer FileGuard::redirect_paths(Syscall& call) {
  const PathAt path = call.path();
  if (path.name == nullptr || *path.name == '\0' || call.use().any()) return std::nullopt;
  const Links links = may_be_setting(path.name) ? Links::all : Links::outside_proc;
  const Place place = find_to_read(path, call.follows_link(), links);
  if (!place.via_overlay) return std::nullopt;
  if (place.error != 0) return -place.error;
  if (place.layer == Layer::none) return -ENOENT;
  move_path(call, 0, overlay_.on_host(place));
  return std::nullopt;
}

Result FileGuard::call(Syscall call) {
  if (call.entry.grown != no_arg) return grow(call);
  if (call.entry.socket_address != no_arg) return use_socket(call);
  if (!call.use().any()) return call.entry.opens ? open_to_read(call) : call.pass_on();

  if (call.entry.files[0] == 0) return change_by_descriptor(call, call.int_arg(0));
  const PathAt path = call.path();
  const bool no_path = path.name == nullptr || *path.name == '\0';
  if (no_path && !call.entry.changes_names && !call.entry.opens &&
      (path.directory != AT_FDCWD || call.allows_empty_path())) {
    return change_by_descriptor(call, path.directory);
  }
  return change_by_path(call);
}

// A watch for changes has to be where the changes will go, so it is put on a copy made in advance.
Result FileGuard::watch(Syscall call) {
  constexpr int changes = IN_ALL_EVENTS & ~(IN_ACCESS | IN_OPEN | IN_CLOSE_NOWRITE);
  constexpr std::uint64_t largest_copy = 1 << 20;
  const PathAt path = call.path();
  const int events = call.int_arg(2);
  if (path.name == nullptr || *path.name == '\0' || (events & changes) == 0) return call.pass_on();
  const Place place = overlay_.find(path, (events & IN_DONT_FOLLOW) == 0, Links::all);
  if (place.error != 0 || place.layer != Layer::real) return call.pass_on();

  std::error_code no_size;
  const bool is_small_file =
      place.type == S_IFREG && std::filesystem::file_size(place.name, no_size) <= largest_copy;
  const Place new_file{.name = place.name + "/new", .layer = Layer::none};
  const bool is_diverted =
      place.type == S_IFDIR
          ? route_for(new_file, {.creates = true}) == Route::overlay
          : is_small_file &&
                route_for(place, {.changes = true, .in_place = true}) == Route::overlay;
  if (!is_diverted) return call.pass_on();
  used_ = true;
  if (overlay_.prepare(place, true) != 0) return call.pass_on();
  if (is_small_file) follow_copy(place.name, overlay_.copy_of(place), descriptors_);
  move_path(call, 0, overlay_.copy_of(place));
  return call.pass_on();
}

// That is enough to change a terminal's settings, and to take what is typed there.
Result FileGuard::open_to_read(const Syscall& call) {
  const Result result = call.pass_on();
  const auto fd = static_cast<int>(result);
  if (failed(result) || !contained_ || !is_foreign_terminal(fd)) return result;
  ledger_.note(Refusal::write, PathAt{fd, ""}.absolute());
  close(fd);
  return -EACCES;
}

// A name that is taken, or a file that is missing, is left to the kernel to complain of.
FileGuard::Route FileGuard::route_for(const Place& place, FileUse use) {
  if (place.layer == Layer::own || place.hides_real) return Route::overlay;
  const bool has_effect = place.layer == Layer::none ? use.creates : use.changes;
  if (!has_effect || place.layer == Layer::nameless) return Route::direct;
  if (is_under_any(place.name, writable_)) {
    left_changes_ = true;
    return Route::direct;
  }
  const std::string_view scratch = config_.scratch.get();
  if (is_under(place.name, scratch)) return place.name == scratch ? Route::refused : Route::direct;
  // Its folder is not the target's, if it is at a path of the user's choice.
  if (place.name == config_.input_path.get())
    return use.takes_name ? Route::overlay : Route::direct;

  if (!contained_) return route_uncontained(place, use);
  if (belongs_to_kernel(place.name)) return Route::refused;
  if (place.layer == Layer::none) return Route::overlay;
  const bool is_inner_folder =
      place.type == S_IFDIR && std::ranges::count(copied_, place.name) == 0;
  const bool copyable =
      place.type == S_IFREG || place.type == S_IFLNK || (is_inner_folder && use.takes_name);
  return copyable && is_under_any(place.name, copied_) ? Route::overlay : Route::refused;
}

// A log that is made during start-up is real.
FileGuard::Route FileGuard::route_uncontained(const Place& place, FileUse use) {
  if (belongs_to_kernel(place.name) || !lifecycle_.in_run()) return Route::direct;
  // The kernel refuses a change of names in a folder that the user may not write.
  const std::string parent = place.name.substr(0, place.name.rfind('/') + 1);
  const bool changes_parent = place.layer == Layer::none || use.takes_name;
  if (changes_parent && access(parent.c_str(), W_OK) != 0 && errno == EACCES) return Route::direct;
  if (place.layer == Layer::none) return Route::overlay;
  if (use.takes_name || (!use.in_place && place.type != S_IFDIR)) return Route::overlay;
  left_changes_ = true;
  return Route::direct;
}

// A real folder in the working directory. It has no copy to take a new mode, owner or time.
// Archivers set those, and give up if they cannot.
bool FileGuard::is_copied_folder(const Place& place) const {
  return place.type == S_IFDIR && is_under_any(place.name, copied_);
}

// The exceptions to a refusal.
bool FileGuard::copies_after_all(const Syscall& call, const Place& place) const {
  if (place.type == S_IFDIR) return opens_nameless_file(call);
  // A crash that only a refusal has caused must not repeat in the fresh run that confirms it. So
  // that run gets a copy of any file that it could write natively, if the quota has ample room.
  // So does a server, which would not start without its logs.
  std::error_code no_size;
  const bool confirms = control_.fresh && !control_.sockets.is_probing;
  const bool may_be_server = config_.sockets.may_be_server ||
                             control_.sockets.verdict == protocol::SocketReport::Verdict::chosen;
  return (confirms || may_be_server) && place.type == S_IFREG && !belongs_to_kernel(place.name) &&
         access(place.name.c_str(), W_OK) == 0 &&
         (opens_log(call.open_flags()) ||
          std::filesystem::file_size(place.name, no_size) <= ledger_.disk_left() / 2);
}

// Such as /dev/null, or the file that /dev/stdout leads to.
bool FileGuard::is_own_output(const Place& place) const {
  if (is_under_any(place.name, harmless_devices)) return true;
  return config_.show_output && std::ranges::any_of(std::array{1, 2}, [&](int fd) {
           return PathAt{fd, ""}.absolute() == place.name;
         });
}

// Returns 0 or an errno.
int FileGuard::admit(const Syscall& call, const Place& place, FileUse use, Route route) {
  if (route == Route::refused) {
    ledger_.note(Refusal::write, place.name);
    return EACCES;
  }
  const bool new_file = place.layer == Layer::none && use.creates;
  if (new_file && !ledger_.take_file()) return ENOSPC;
  if (call.entry.file_size != no_arg && !ledger_.take_disk(call.file_size())) return ENOSPC;
  if (route == Route::direct) return 0;
  if (place.layer == Layer::real && place.type == S_IFDIR && use.takes_name) {
    return admit_folder(place, use);
  }

  std::error_code no_size;
  const bool copies = place.layer == Layer::real && place.type == S_IFREG;
  const std::uint64_t size = copies ? std::filesystem::file_size(place.name, no_size) : 0;
  const bool with_contents =
      use.needs_contents && (size <= longest_copied_log || !opens_log(call.open_flags()));
  if (with_contents && !ledger_.take_disk(size)) return ENOSPC;
  if (new_file ? !is_under_any(place.name, copied_)
               : copies && place.name != config_.input_path.get()) {
    ledger_.note(Refusal::diverted_write, place.name);
  }
  return overlay_.prepare(place, with_contents);
}

// For one that is too large to copy, programs get what overlayfs gives, and copy it themselves.
int FileGuard::admit_folder(const Place& folder, FileUse use) {
  if (use.needs_contents) {
    const std::optional<std::uint64_t> size = overlay_.size_of_contents(folder);
    if (!size || *size > ledger_.disk_left() || !ledger_.take_disk(*size)) return EXDEV;
  }
  return overlay_.prepare_folder(folder, use.needs_contents);
}

void FileGuard::settle(const Syscall& call, std::span<const Named* const> prepared,
                       bool succeeded) {
  for (const Named* each : prepared) {
    if (call.entry.changes_names) overlay_.settle_folder(each->place, succeeded);
  }
  for (const Named* each : prepared) {
    const auto& [index, place, use] = *each;
    overlay_.settle(place, succeeded);
    if (!succeeded || place.layer != Layer::real) continue;
    if (use.takes_name && index == 1) {
      follow_copy(place.name, call.path(0).absolute(), descriptors_);
    } else if (!use.takes_name && place.type == S_IFREG) {
      follow_copy(place.name, overlay_.copy_of(place), descriptors_);
    }
  }
}

// The source comes first, as it does for the kernel's errors. An answer ends the call.
Answer FileGuard::look_up(const Syscall& call, std::vector<Named>& named) {
  for (const std::size_t index : {1U, 0U}) {
    const PathAt path = call.path(index);
    if (path.name == nullptr || *path.name == '\0') continue;
    Place place = overlay_.find(path, call.follows_link(index), Links::all);
    if (place.error != 0) return -place.error;
    if (call.entry.opens && (is_own_output(place) || is_own_terminal(place.name))) {
      return call.pass_on();
    }
    const FileUse use = call.use(index);
    if (place.layer == Layer::none && !use.creates && !use.takes_name) return -ENOENT;
    named.push_back({index, std::move(place), use});
  }
  // The kernel would give other errors for these, if only a part of a path is in the overlay.
  if (named.empty()) return std::nullopt;
  const Named& first = named.front();
  if (first.place.layer == Layer::none && !first.use.creates) return -ENOENT;
  const bool links_folder =
      named.size() == 2 && first.place.type == S_IFDIR && !first.use.takes_name;
  if (links_folder) return named.back().place.layer == Layer::none ? -EPERM : -EEXIST;
  return std::nullopt;
}

// The changes to a real folder that are answered without a refusal.
Answer FileGuard::spare_folder(const Syscall& call, const Place& place) const {
  if (place.type == S_IFDIR && call.entry.opens) return -EISDIR;
  if (!is_copied_folder(place) || call.entry.changes_names) return std::nullopt;
  return call.entry.file_size != no_arg ? -EISDIR : 0;
}

Result FileGuard::change_by_path(Syscall& call) {
  std::vector<Named> named;
  if (const Answer answer = look_up(call, named)) return *answer;

  used_ = true;
  if (contained_ && call.entry.opens && named.size() == 1 && named[0].place.type == S_IFREG &&
      is_own_setting(named[0].place.name)) {
    return open_setting(call, named[0].place);
  }
  std::vector<const Named*> prepared;
  int error = 0;
  for (const Named& each : named) {
    const auto& [index, place, use] = each;
    Route route = route_for(place, use);
    if (route == Route::refused && copies_after_all(call, place)) route = Route::overlay;
    const Answer spared = route == Route::refused ? spare_folder(call, place) : std::nullopt;
    if (spared) return *spared;

    const bool named_twice = !prepared.empty() && prepared.front()->place.name == place.name;
    error = named_twice ? 0 : admit(call, place, use, route);
    if (error != 0) break;
    if (route == Route::overlay && !named_twice) prepared.push_back(&each);
    if (route == Route::overlay) {
      move_path(call, index, overlay_.copy_of(place));
    } else if (place.via_overlay) {
      move_path(call, index, place.name);
    }
  }
  const Result result = error != 0 ? -error : call.pass_on();
  settle(call, prepared, !failed(result));
  return result;
}

// The kernel's rules cannot open up one process's part of /proc, so the run gets an empty copy, and
// reads back what it last wrote.
Result FileGuard::open_setting(Syscall& call, const Place& place) {
  if (const int error = overlay_.prepare(place, false); error != 0) return -error;
  const std::string copy = overlay_.copy_of(place);
  if (truncate(copy.c_str(), 0) != 0) return -errno;
  move_path(call, 0, copy);
  return call.pass_on();
}

// A descriptor that is only open for reading is enough to change a file's attributes.
Result FileGuard::change_by_descriptor(const Syscall& call, int fd) {
  if (fd != AT_FDCWD && fcntl(fd, F_GETFD) < 0) return -EBADF;
  used_ = true;
  const std::string link = fd == AT_FDCWD ? "." : "/proc/self/fd/" + std::to_string(fd);
  const Place place = overlay_.find({AT_FDCWD, link.c_str()}, true, Links::all);
  const bool own = is_under(PathAt{fd, ""}.absolute(), config_.containment.overlay.get());
  if (own || route_for(place, {.changes = true, .in_place = true}) == Route::direct)
    return call.pass_on();
  if (is_copied_folder(place)) return 0;
  ledger_.note(Refusal::write, place.name);
  return -EPERM;
}

// A hole counts as if it were filled, because a mapping could fill it unseen.
Result FileGuard::grow(Syscall& call) {
  const int fd = call.int_arg(call.entry.grown);
  const Arg count = call.entry.count;
  struct stat before{};
  if (fstat(fd, &before) != 0 || !S_ISREG(before.st_mode)) return call.pass_on();
  if (!ledger_.has_disk(bytes_wanted(call))) return -ENOSPC;
  // It may have been opened before the snapshot. Once logs are real, there is an undo anyway.
  used_ = used_ || !descriptors_.logs_are_real() || !opens_log(fcntl(fd, F_GETFL));
  if (count != no_arg) {
    call.args[count] = std::min(call.args[count], ledger_.disk_left());
  }
  const Result result = call.pass_on();
  struct stat after{};
  fstat(fd, &after);
  const off_t grown = std::max(
      {after.st_size - before.st_size, (after.st_blocks - before.st_blocks) * S_BLKSIZE, off_t{0}});
  if (ledger_.take_disk(static_cast<std::uint64_t>(grown))) return result;
  return ftruncate(fd, before.st_size) == 0 ? -ENOSPC : -errno;
}

// Through another program's socket, the target could have that program do anything.
Answer FileGuard::refuse_socket(const Place& place) {
  if (place.layer == Layer::none) return -ENOENT;
  const bool foreign = place.layer == Layer::real && !is_under(place.name, config_.scratch.get());
  if (!foreign || config_.containment.network) return std::nullopt;
  ledger_.note(Refusal::network, place.name);
  return -EACCES;
}

Answer FileGuard::refuse_connection(const Syscall& call) {
  const std::string path = socket_path(call);
  if (path.empty()) return std::nullopt;
  const Place place = find_to_read({AT_FDCWD, path.c_str()}, true, Links::outside_proc);
  if (is_under(place.name, "/proc")) return std::nullopt;
  return place.error != 0 ? -place.error : refuse_socket(place);
}

Result FileGuard::use_socket(Syscall& call) {
  const std::string path = socket_path(call);
  const bool binds = call.entry.binds;
  if (path.empty()) {
    const std::string name = binds || config_.containment.network ? "" : abstract_socket_name(call);
    if (name.empty() || !is_socket_of_other_session(name)) return call.pass_on();
    ledger_.note(Refusal::network, name.substr(0, name.find_last_not_of('@') + 1));
    return -EACCES;
  }
  const Place place = overlay_.find({AT_FDCWD, path.c_str()}, !binds, Links::all);
  if (place.error != 0) return -place.error;
  if (const Answer failure = binds ? Answer() : refuse_socket(place)) return *failure;

  used_ = true;
  const FileUse use{.creates = binds};
  const Route route = route_for(place, use);
  if (const int error = admit(call, place, use, route); error != 0) return -error;
  const bool moved = route == Route::overlay || place.via_overlay;
  const std::string host = route == Route::overlay ? overlay_.copy_of(place) : place.name;
  const Result result =
      !moved || substitute_socket_path(call, host) ? call.pass_on() : -ENAMETOOLONG;
  if (route == Route::overlay) overlay_.settle(place, !failed(result));
  return result;
}

}  // namespace braid::runtime
