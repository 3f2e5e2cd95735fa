#include <braid/emulator/kernel/files/files.hpp>

#include <filesystem>

#include <braid/base/files.hpp>
#include <braid/base/path_text.hpp>
#include <braid/emulator/kernel/files/own_files.hpp>
#include <braid/emulator/kernel/files/socket_path.hpp>
#include <braid/emulator/kernel/files/transfers.hpp>
#include <braid/emulator/runtime.hpp>

namespace braid::runtime {
namespace {

namespace fs = std::filesystem;
using Kind = OpenFile::Kind;

Kind kind_of_device(std::string_view path) {
  if (path == "/dev/urandom" || path == "/dev/random") return Kind::random;
  return path == "/dev/null" ? Kind::discarded : Kind::kernel;
}

// Whether the call could change a file, or which files there are.
bool changes_files(const Syscall& call) {
  if (!call.entry.opens) return call.use().any();
  const int flags = call.open_flags();
  if ((flags & O_ACCMODE) == O_RDONLY && (flags & (O_CREAT | O_TRUNC)) == 0) return false;
  const PathAt path = call.path();
  struct stat file{};
  if (path.name == nullptr) return false;
  if (fstatat(path.directory, path.name, &file, 0) != 0) return (flags & O_CREAT) != 0;
  return !S_ISCHR(file.st_mode) && !S_ISFIFO(file.st_mode);
}

// Whether a virtual table can stand for it.
bool is_plain(const PrivateHandle& handle) {
  return handle.fd < Descriptors::table_size && (handle.flags & (O_ASYNC | O_DIRECT)) == 0;
}

}  // namespace

Files::Files(Runtime& runtime)
    : runtime_(runtime),
      config_(runtime.config),
      input_(config_.input_path.get()),
      served_(descriptors_, input_, cache_, runtime.process.entropy, runtime.channel,
              [this] { return are_unchanged(); }),
      guard_(runtime.channel, config_, runtime.lifecycle, descriptors_) {}

// What other processes do to files is not seen here.
bool Files::are_unchanged() const {
  return runtime_.lifecycle.in_run() && !runtime_.lifecycle.irreversible() &&
         !runtime_.tree.snapshot_has_others() && !guard_.used() && !surroundings_changed_;
}

void Files::start_program(bool first_emulator) {
  if (first_emulator && !config_.show_output) ::dup2(STDOUT_FILENO, STDERR_FILENO);
  if (first_emulator && config_.keep_output) {
    ::dup2(UniqueFd(::open("/dev/null", O_WRONLY | marks_output)).get(), STDOUT_FILENO);
  }
  descriptors_.survey(input_, !config_.show_output);
  if (first_emulator) guard_.start_program();
}

// What a contained program changes is in the scratch directory, whose files, folders and links are
// part of the snapshot. A log is often opened before a slow start-up, so runs append to a copy of
// it.
bool Files::changes_for_good(const Syscall& call) const {
  if (!changes_files(call) || opens_log(call.open_flags())) return false;
  return config_.snapshot_early || !config_.containment.on ||
         !config_.containment.writable.get().empty() || call.entry.binds ||
         (call.open_flags() & O_TMPFILE) == O_TMPFILE;
}

void Files::before_mapping(const Syscall& call) {
  make_real();
  const int fd = call.int_arg(call.entry.files[0]);
  if ((call.int_arg(3) & MAP_SHARED) == 0 || (fcntl(fd, F_GETFL) & O_ACCMODE) != O_RDWR) return;
  if (!is_under(PathAt{fd, ""}.absolute(), config_.scratch.get())) return;
  futimens(fd, nullptr);
  guard_.expect_change();
}

void Files::snapshot() {
  regular_.clear();
  const std::vector<int> open = open_descriptors();
  private_.describe(open, runtime_.process.origins, SocketPairs(runtime_.tree.table()));
  // Nobody calls at a server's other sockets, so its runs can share them.
  if (runtime_.tree.has_others() &&
      (!private_.share(runtime_.tree.table()) ||
       (!runtime_.sockets.take_input() && !private_.covers(open, runtime_.process.origins)))) {
    runtime_.ask_for_early_snapshot();
  }
  private_.put_away();
  guard_.copy_logs();
  descriptors_.take_snapshot(input_, !config_.show_output, config_.scratch.get());
  // Several processes share positions and pipes, which only the host can keep for them all.
  starts_real_ = runtime_.tree.has_others() || !std::ranges::all_of(private_.handles(), is_plain);
  for (const PrivateHandle& handle : private_.handles()) {
    if (!starts_real_) descriptors_.describe(handle);
  }
  if (has_lost_file() || (may_come_earlier() && guard_.holds_too_much())) {
    runtime_.ask_for_early_snapshot();
  }
  std::error_code unreachable;
  directory_at_snapshot_ = fs::current_path(unreachable);
  umask_at_snapshot_ = umask(0);
  umask(umask_at_snapshot_);
  surroundings_changed_ = false;
  input_.repair();
  guard_.take_snapshot();
}

bool Files::may_come_earlier() const {
  return !config_.snapshot_early && !runtime_.sockets.take_input();
}

// A file that has been removed is made again, but not the one that the snapshot has open.
bool Files::has_lost_file() const { return may_come_earlier() && descriptors_.has_lost_file(); }

void Files::start_run(Run& run) {
  if (has_lost_file()) runtime_.channel.control.wants_early_snapshot = true;
  input_.set_contents(run.file);
  descriptors_.start_run();
  served_.start_run();
  objects_.start_run(private_.objects());
  if (starts_real_) make_real();
  if (!config_.keep_output) return;
  protocol::Extras& extras = runtime_.channel.extras(run.job);
  extras.output.size = extras.errors.size = 0;
  join_run(run.job);
}

void Files::join_run(protocol::Job& job) {
  if (config_.keep_output) served_.keep_output_in(runtime_.channel.extras(job));
}

void Files::abandon() {
  make_real();
  descriptors_.close_copies();
}

void Files::leave_program() {
  for (const int fd : open_descriptors()) {
    if ((fcntl(fd, F_GETFD) & FD_CLOEXEC) == 0) continue;
    ::close(fd);
    closed(fd);
  }
}

void Files::restore(Restoration& restoration) {
  const bool logs_changed = descriptors_.logs_are_real();
  descriptors_.restore();
  regular_.clear();
  const bool moved = std::exchange(surroundings_changed_, false);
  if (moved) umask(umask_at_snapshot_);
  if (guard_.left_changes() || cache_.full()) cache_.clear();
  restoration.files_changed = guard_.used();
  if (restoration.files_changed || logs_changed) undo_changes();
  if (moved || restoration.files_changed) return_to_directory();
}

void Files::undo_changes() {
  guard_.undo();
  input_.repair();
}

// After an undo too, because the run may have removed it, and it has been made again.
void Files::return_to_directory() const {
  std::error_code gone;
  fs::current_path(directory_at_snapshot_, gone);
}

void Files::clean_up() {
  descriptors_.rewind_originals();
  undo_changes();
  return_to_directory();
}

std::optional<std::uint64_t> Files::position_in_input(int fd) {
  if (descriptors_.is_virtual() && fd < Descriptors::table_size) {
    const OpenFile* open = descriptors_.find(fd);
    if (open == nullptr || open->kind != OpenFile::Kind::input) return std::nullopt;
    return open->position;
  }
  struct stat file{};
  if (fstat(fd, &file) != 0 || !input_.is(file)) return std::nullopt;
  return lseek(fd, 0, SEEK_CUR);
}

bool Files::is_regular(int fd) {
  if (const auto known = regular_.find(fd); known != regular_.end()) return known->second;
  struct stat file{};
  return fstat(fd, &file) == 0 && (regular_[fd] = S_ISREG(file.st_mode));
}

// A call that holds its file has no more need of the descriptor or the path that it was given.
Answer Files::redirect(Syscall& call) {
  const std::optional<Wait>& wait = runtime_.scheduler.current().wait;
  if (!wait || wait->held < 0) return guard_.redirect(call);
  make_real();
  if (!call.entry.opens) call.args[0] = static_cast<std::uint64_t>(wait->held);
  return std::nullopt;
}

void Files::after_call() {
  Thread& thread = runtime_.scheduler.current();
  if (thread.parked || !thread.wait || thread.wait->held < 0) return;
  const int held = std::exchange(thread.wait->held, -1);
  ::close(held);
  closed(held);
}

void Files::before_closing(int fd) {
  keep_for_waiting_threads(fd);
  if (!objects_.release(fd)) make_real();
}

// The copy is out of the way of the numbers that programs expect.
void Files::keep_for_waiting_threads(int fd) {
  for (Thread& thread : runtime_.scheduler.threads()) {
    if (fd < 0 || !thread.wait || thread.wait->subject != fd || thread.wait->held >= 0) continue;
    make_real();
    const int copy = fcntl(fd, F_DUPFD_CLOEXEC, FD_SETSIZE / 2);
    if (copy < 0) continue;
    duplicated(fd, copy);
    thread.wait->held = copy;
    for (pollfd& each : thread.wait->descriptors) each.fd = each.fd == fd ? copy : each.fd;
  }
}

Result Files::duplicated(int fd, Result copy) {
  if (failed(copy)) return copy;
  bridge_note_duplicate(fd, static_cast<int>(copy));
  runtime_.timers.duplicated(fd, static_cast<int>(copy));
  return copy;
}

void Files::closed(int fd) {
  regular_.erase(fd);
  bridge_note_closed(fd);
  runtime_.timers.closed(fd);
}

void Files::make_real() {
  if (!descriptors_.is_virtual()) return;
  if (runtime_.tree.leads() && !runtime_.sockets.take_input()) input_.write_to_disk();
  served_.make_flags_real();
  const std::vector<PrivateHandle> handles = starts_real_ ? private_.handles() : objects_.handles();
  descriptors_.make_real();
  if (handles.empty()) return;
  private_.make_again(objects_.all(), handles, runtime_.sockets);
  runtime_.host_signals.make_real();  // A pipe can raise SIGPIPE.
}

// What is connected to the world outside may get ready at any time.
bool Files::poll(std::span<pollfd> descriptors) {
  if (!are_real() && !runtime_.process.has_connections && !runtime_.process.clock.runs_freely()) {
    if (const std::optional<int> ready = objects_.poll(descriptors)) return *ready > 0;
  }
  make_real();
  return ::poll(descriptors.data(), descriptors.size(), 0) > 0;
}

bool Files::is_nonblocking(int fd) {
  const bool is_virtual = objects_.behind(fd) != nullptr;
  return ((is_virtual ? descriptors_.find(fd)->flags : fcntl(fd, F_GETFL)) & O_NONBLOCK) != 0;
}

void Files::take_back(int fd) {
  before_closing(fd);
  if (are_real()) ::close(fd);
  descriptors_.close(fd);
}

void Files::close_all() {
  make_real();
  descriptors_.close_all();
}

Result Files::pass_on(const Syscall& call) {
  if (call.entry.uses_signals) runtime_.host_signals.make_real();
  make_real();
  if (call.entry.waits_for != 0) {
    if (const Answer answer = transfers::for_descriptor(runtime_, call)) return *answer;
  } else if (call.entry.may_block) {
    runtime_.lifecycle.expect_blocking();
  }
  const Result result = runtime_.turns.call_host([&] { return guard_.call(call); });
  if (call.entry.socket_address != no_arg && (!failed(result) || result == -EINPROGRESS) &&
      names_peer(call) && (config_.sockets.are_real || !runtime_.sockets.take_input())) {
    runtime_.process.has_connections = true;
  }
  const bool changes_names =
      call.entry.changes_names || call.entry.binds || (call.open_flags() & O_CREAT) != 0;
  if (changes_names && !failed(result)) runtime_.paths.forget();
  return runtime_.paths.disguise(call, result);
}

Result Files::open(const Syscall& call) {
  if (const Answer answer = served_.open(call)) return *answer;
  make_real();
  Answer special = open_environment(call);
  if (!special) special = transfers::open_named_pipe(runtime_, call);
  const Result result = special ? *special : pass_on(call);
  const char* const name = call.path().name;
  if (name != nullptr && !runtime_.lifecycle.in_run()) runtime_.modules.note_sought(name);
  if (failed(result)) return result;
  descriptors_.note(static_cast<int>(result), kind_of_device(name));
  runtime_.modules.note_opened(name);
  return result;
}

Result Files::close(const Syscall& call) {
  before_closing(call.int_arg(0));
  const Result result = serve<&ServedFiles::close>(call);
  descriptors_.close(call.int_arg(0));
  closed(call.int_arg(0));
  return result;
}

Result Files::close_range(const Syscall& call) {
  make_real();
  const std::vector<int> before = open_descriptors();
  const Result result = pass_on(call);
  if (failed(result)) return result;
  descriptors_.survey(input_, !config_.show_output);
  for (const int fd : before) {
    if (fcntl(fd, F_GETFD) < 0) closed(fd);
  }
  return result;
}

Result Files::dup2(const Syscall& call) {
  if (names_copy(call)) return -EBADF;
  const bool replaces = call.int_arg(0) != call.int_arg(1);
  if (!replaces || descriptors_.find(call.int_arg(0)) == nullptr) make_real();
  before_closing(call.int_arg(1));
  if (const Answer answer = served_.dup2(call)) {
    closed(call.int_arg(1));
    return duplicated(call.int_arg(0), *answer);
  }
  if (descriptors_.is_copy(call.int_arg(1))) runtime_.lifecycle.become_irreversible(call.name());
  const Result result = pass_on(call);
  if (failed(result)) return result;
  if (replaces) {
    closed(call.int_arg(1));
    duplicated(call.int_arg(0), result);
  }
  const OpenFile* source = descriptors_.find(call.int_arg(0));
  descriptors_.note(call.int_arg(1), source != nullptr ? source->kind : Kind::kernel);
  return result;
}

Result Files::write(const Syscall& call) {
  if (config_.show_output && call.int_arg(0) == STDERR_FILENO) served_.keep_error_output(call);
  return on_object<&VirtualObjects::transfer, &Files::serve<&ServedFiles::write>>(call);
}

Result Files::watch(const Syscall& call) {
  make_real();
  return guard_.watch(call);
}

Result Files::getdents(const Syscall& call) {
  if (names_copy(call)) return -EBADF;
  make_real();
  return guard_.getdents(call);
}

// The C library tries a name-service daemon that is usually not there, and that changes nothing.
Result Files::connect(const Syscall& call) {
  if (objects_.behind(call.int_arg(0), ObjectKind::unused_socket) != nullptr) {
    if (const Answer failure = guard_.refuse_connection(call)) return *failure;
  }
  const Result result = pass_on(call);
  if (failed(result) && result != -EINPROGRESS) return result;
  runtime_.lifecycle.become_irreversible(call.name());
  return result;
}

Result Files::socketpair(const Syscall& call) {
  const Result result = pass_on(call);
  if (result == 0) note_socket_pair(*load_guest<std::array<int, 2>>(call.args[3]));
  return result;
}

void Files::note_socket_pair(std::array<int, 2> ends) {
  if (!runtime_.lifecycle.in_run()) SocketPairs(runtime_.tree.table()).add(ends);
}

Result Files::chdir(const Syscall& call) {
  const Answer failure = served_.look_up(call);
  return failure ? *failure : change_surroundings(call);
}

// The working directory, or the umask.
Result Files::change_surroundings(const Syscall& call) {
  surroundings_changed_ = true;
  return pass_on(call);
}

}  // namespace braid::runtime
