#include <braid/emulator/kernel/syscall_table.hpp>

#include <linux/futex.h>
#include <linux/sockios.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>

#include <braid/emulator/kernel/files/process_files.hpp>
#include <braid/emulator/kernel/files/transfers.hpp>
#include <braid/emulator/kernel/files/waiting.hpp>
#include <braid/emulator/kernel/processes/wait_calls.hpp>
#include <braid/emulator/kernel/threads/linux_threads.hpp>
#include <braid/emulator/kernel/threads/thread_calls.hpp>
#include <braid/emulator/runtime.hpp>

namespace braid::runtime {
namespace {

using Holds = BufferArg::Holds;
using IdPlace = GivenId::Place;
using Unit = TimeoutArg::Unit;
using Link = PathArg::Link;
using tracer::Tracer;
using Guard = ProcessGuard;

// Some versions of <linux/ioprio.h> name a parameter `class`, so C++ cannot include it.
constexpr int ioprio_who_process = 1;

// by<&Class::function> calls that function of the runtime's subsystem of that class.
template <auto Function>
struct Member;

template <class Class, class Return, class... Arguments, Return (Class::*Function)(Arguments...)>
struct Member<Function> {
  static Return call(Runtime& runtime, Arguments... arguments) {
    return (runtime.get<Class>().*Function)(arguments...);
  }
};

template <auto Function>
constexpr auto by = Member<Function>::call;

template <auto Function>
constexpr auto served = by<&Files::serve<Function>>;

template <auto Function, auto Next = &Files::call>
constexpr auto on_object = by<&Files::on_object<Function, Next>>;

// For a call that changes nothing, or only state that QEMU holds and the snapshot restores.
Result host(Runtime& /*runtime*/, const Syscall& call) { return call.pass_on(); }

Result unsupported(Runtime& /*runtime*/, const Syscall& /*call*/) { return -ENOSYS; }

// Only the leader of a real session could take a terminal, as forkpty does.
Result take_terminal(Runtime& runtime, const Syscall& call) {
  runtime.files.make_real();
  return isatty(call.int_arg(0)) != 0 ? 0 : runtime.files.call(call);
}

Result use_mmap(Runtime& runtime, const Syscall& call) {
  if (call.entry.files[0] != no_arg) runtime.files.before_mapping(call);
  return runtime.memory.mmap(call);
}

// A server that has dropped its privileges may make sure that it has.
Result use_access(Runtime& runtime, const Syscall& call) {
  const Result result = runtime.files.serve<&ServedFiles::access>(call);
  const bool asks_to_write = (call.int_arg(call.entry.paths[0].name + 1U) & W_OK) != 0;
  const bool is_denied = result == 0 && asks_to_write && runtime.sockets.take_input() &&
                         runtime.process.identity.may_not_write(call.path());
  return is_denied ? -EACCES : result;
}

// The functions of the column `refine`.

bool is_any_of(int value, auto... choices) { return ((value == static_cast<int>(choices)) || ...); }

// Another process could see what is written to shared memory, so that could not be taken back.
void refine_mmap(SyscallEntry& entry, const Syscall& call) {
  if ((call.int_arg(3) & MAP_ANONYMOUS) == 0) {
    entry.unshareable = (call.int_arg(3) & MAP_SHARED) != 0 && (call.int_arg(2) & PROT_WRITE) != 0;
    return;
  }
  entry.files[0] = no_arg;
  entry.irreversible = entry.unshareable = (call.int_arg(3) & MAP_SHARED) != 0;
  entry.changes_mappings = !entry.irreversible;
}

// The emulator needs files and processes itself, so a limit on them has to belong to a run.
template <Arg Resource>
void refine_setrlimit(SyscallEntry& entry, const Syscall& call) {
  entry.unshareable = is_any_of(call.int_arg(Resource), RLIMIT_FSIZE, RLIMIT_NPROC);
  entry.irreversible = call.int_arg(Resource) != RLIMIT_CPU;
}

void refine_prlimit(SyscallEntry& entry, const Syscall& call) {
  if (call.args[2] == 0) return;
  entry.guard = by<&Guard::own_process>;
  refine_setrlimit<1>(entry, call);
}

void refine_prctl(SyscallEntry& entry, const Syscall& call) {
  if (is_any_of(call.int_arg(0), PR_SET_PDEATHSIG, PR_GET_PDEATHSIG, PR_SET_CHILD_SUBREAPER,
                PR_GET_CHILD_SUBREAPER)) {
    entry.owner = by<&Processes::prctl>;
    return;
  }
  if (call.int_arg(0) == PR_SET_NAME) entry.owner = thread_calls::set_name;
  if (call.int_arg(0) == PR_GET_NAME) entry.owner = thread_calls::get_name;
  entry.irreversible = !is_any_of(
      call.int_arg(0), PR_GET_NAME, PR_SET_NAME, PR_CAPBSET_READ, PR_GET_DUMPABLE, PR_GET_KEEPCAPS,
      PR_GET_SECCOMP, PR_GET_NO_NEW_PRIVS, PR_GET_SECUREBITS, PR_GET_FP_MODE, PR_SET_FP_MODE);
}

// isatty() learns nothing of a file's contents.
void refine_ioctl(SyscallEntry& entry, const Syscall& call) {
  if (call.int_arg(1) == TIOCSCTTY) entry.owner = take_terminal;
  if (call.int_arg(1) == TCGETS) entry.files[0] = no_arg;
  if (is_any_of(call.int_arg(1), FIOGETOWN, SIOCGPGRP, TIOCGPGRP))
    entry.gives_id = {IdPlace::in_memory, 2};
}

void refine_fcntl(SyscallEntry& entry, const Syscall& call) {
  constexpr int get_wide_lock = 12;  // F_GETLK64, of 32-bit guests.
  const int command = call.int_arg(1);
  if (command == F_SETOWN && call.int_arg(2) != Identity::guest_parent_pid)
    entry.process_ids[0] = 2;
  if (is_any_of(command, F_DUPFD, F_DUPFD_CLOEXEC))
    entry.owner = by<&Files::duplicate<&ServedFiles::fcntl>>;
  // A worker would not inherit such a lock.
  entry.unshareable = is_any_of(command, F_SETLK, F_SETLKW, get_wide_lock + 1, get_wide_lock + 2);
  if (command == F_OFD_SETLKW) entry.owner = transfers::lock_description;
  if (command == F_SETOWN_EX) entry.id_pair = 2;
  if (command == F_GETOWN) entry.gives_id = {IdPlace::in_result};
  if (command == F_GETOWN_EX) entry.gives_id = {IdPlace::in_memory, 2, offsetof(f_owner_ex, pid)};
  if (!is_any_of(command, F_GETLK, get_wide_lock, F_OFD_GETLK)) return;
  entry.gives_id = {
      IdPlace::in_memory, 2,
      command == F_GETLK ? bridge_structures.lock_holder : bridge_structures.wide_lock_holder};
}

void refine_getsockopt(SyscallEntry& entry, const Syscall& call) {
  if (call.int_arg(1) == SOL_SOCKET && call.int_arg(2) == SO_PEERCRED) {
    entry.gives_id = {IdPlace::in_memory, 3};
  }
}

void refine_sigtimedwait(SyscallEntry& entry, const Syscall& call) {
  const std::uint8_t sender = bridge_word_size == 8 ? 16 : 12;
  if (call.args[1] != 0) entry.gives_id = {IdPlace::in_memory, 1, sender};
}

// Without a signal, it only asks whether the process is there.
void refine_kill(SyscallEntry& entry, const Syscall& call) {
  if (call.int_arg(1) == 0) entry.guard = nullptr;
}

void refine_futex(SyscallEntry& entry, const Syscall& call) {
  entry.may_block = is_any_of(call.int_arg(1) & FUTEX_CMD_MASK, FUTEX_WAIT, FUTEX_WAIT_BITSET,
                              FUTEX_LOCK_PI, FUTEX_LOCK_PI2);
}

// A thread is the runtime's own, so it needs no fork.
void refine_clone(SyscallEntry& entry, const Syscall& call) {
  if ((call.args[0] & (CLONE_VM | CLONE_VFORK)) == CLONE_VM) entry = {.owner = thread_calls::clone};
  if ((call.args[0] & CLONE_PIDFD) != 0) entry.unshareable = true;
}

// Without an address, it goes to one end of a pair, or the run is irreversible already.
void refine_sendto(SyscallEntry& entry, const Syscall& call) {
  const bool has_address = call.args[4] != 0 && call.name() != "send";
  entry.irreversible = has_address;
}

// Only a Unix socket that is not abstract makes a file.
void refine_bind(SyscallEntry& entry, const Syscall& call) {
  constexpr std::uint8_t path = offsetof(sockaddr_un, sun_path);
  if (load_guest<sa_family_t>(call.args[1]) != AF_UNIX ||
      load_guest<char>(call.args[1] + path).value_or('\0') == '\0') {
    return;
  }
  entry.paths[0] = {.name = 1, .use = {.creates = true}, .offset = path};
}

// The ways in which a call uses a path. `at` makes it relative to the argument before it.

constexpr PathArg reads(Arg name) { return {name}; }
constexpr PathArg alters(Arg name) {
  return {name, no_arg, {.changes = true, .in_place = true, .needs_contents = true}};
}
constexpr PathArg no_follow(PathArg path, Link link = Link::not_followed) {
  path.link = link;
  return path;
}
constexpr PathArg creates(Arg name) { return no_follow({name, no_arg, {.creates = true}}); }
constexpr PathArg removes(Arg name) {
  return no_follow({name, no_arg, {.changes = true, .takes_name = true}});
}
constexpr PathArg links(Arg name) {
  return no_follow({name, no_arg, {.changes = true, .needs_contents = true}},
                   Link::followed_if_asked);
}
constexpr PathArg moves(Arg name, bool creates = false) {
  return no_follow(
      {name,
       no_arg,
       {.creates = creates, .changes = true, .takes_name = true, .needs_contents = true}});
}
constexpr PathArg replaces(Arg name) { return moves(name, true); }
constexpr PathArg at(PathArg path) {
  path.directory = static_cast<Arg>(path.name - 1);
  return path;
}

constexpr BufferArg fills(Arg address, Holds holds = Holds::data) { return {address, true, holds}; }
constexpr BufferArg drains(Arg address, Holds holds = Holds::data) {
  return {address, false, holds};
}

// A row that names no owner belongs to Files, which has the host make the call once the host's
// descriptors are up to date.
class Table {
 public:
  Table();

  [[nodiscard]] const SyscallEntry& operator[](int number) const {
    return rows_[std::min(static_cast<std::size_t>(number), rows_.size() - 1)];
  }

 private:
  void add(std::initializer_list<std::size_t> numbers, SyscallEntry entry) {
    if (entry.owner == nullptr) entry.owner = by<&Files::call>;
    for (const std::size_t number : numbers) rows_[number] = entry;
  }

  void add_model(std::initializer_list<std::size_t> numbers, decltype(SyscallEntry::model) model) {
    for (const std::size_t number : numbers) rows_[number].model = model;
  }

  void add_descriptors();
  void add_transfers();
  void add_paths();
  void add_changes_to_files();
  void add_sockets();
  void add_memory();
  void add_signals();
  void add_time();
  void add_threads();
  void add_identity();
  void add_processes();
  void add_network();

  std::array<SyscallEntry, bridge_max_syscalls> rows_;
};

Table::Table() {
  rows_.fill({.owner = by<&Files::call>, .irreversible = true});
  add_descriptors();
  add_transfers();
  add_paths();
  add_changes_to_files();
  add_sockets();
  add_memory();
  add_signals();
  add_time();
  add_threads();
  add_identity();
  add_processes();
  add_network();
}

// clang-format off

void Table::add_descriptors() {
  constexpr std::array<Arg, 2> first = {0, no_arg};
  add({SYS_close},          {.owner = by<&Files::close>, .descriptor = 0});
  add({SYS_close_range},    {.owner = by<&Files::close_range>, .irreversible = true});
  add({SYS_dup},            {.owner = by<&Files::duplicate<&ServedFiles::dup>>, .descriptor = 0});
  add({SYS_dup2},           {.owner = by<&Files::dup2>, .descriptor = 0});
  add({SYS_dup3},           {.owner = by<&Files::dup2>, .descriptor = 0, .open_flags = 2});
  add({SYS_fcntl},          {.owner = served<&ServedFiles::fcntl>, .refine = refine_fcntl,
                             .descriptor = 0});
  add({SYS_ioctl},          {.owner = served<&ServedFiles::ioctl>,
                             .refine = refine_ioctl, .files = first});
  add({SYS_lseek},          {.owner = served<&ServedFiles::lseek>, .tracer = by<&Tracer::lseek>,
                             .files = first});
  add({SYS_fstat},          {.owner = served<&ServedFiles::fstat>, .files = first});
  add({SYS_fadvise64},      {.owner = served<&ServedFiles::fadvise>, .files = first});
  add({SYS_getdents64},     {.owner = process_files::getdents, .files = first,
                             .buffer = fills(1, Holds::directory_entries)});
  add({SYS_getdents},       {.files = first, .buffer = fills(1, Holds::directory_entries)});
  add({SYS_fstatfs, SYS_readahead, SYS_fsync, SYS_fdatasync, SYS_fgetxattr, SYS_flistxattr},
                            {.files = first});
  add({SYS_flock},          {.owner = transfers::flock, .files = first, .may_block = true});
  add({SYS_fchdir, SYS_umask},
                            {.owner = by<&Files::change_surroundings>});
  add({SYS_epoll_ctl},      {.owner = on_object<&VirtualObjects::epoll_ctl>});
  add({SYS_pipe, SYS_pipe2},{.uses_signals = true});  // As in SIGPIPE.
  add({SYS_socketpair},     {.owner = by<&Files::socketpair>, .uses_signals = true});
  add({SYS_eventfd, SYS_eventfd2, SYS_epoll_create, SYS_epoll_create1},
                            {});
  add({SYS_memfd_create, SYS_inotify_init, SYS_inotify_init1},
                            {.unshareable = true});

  const auto waits = [](auto owner, TimeoutArg timeout, Arg signal_mask = no_arg) {
    return SyscallEntry{.owner = owner, .timeout = timeout, .signal_mask = signal_mask, .may_block = true};
  };
  add({SYS_poll},           waits(waiting::poll, {2}));
  add({SYS_ppoll},          waits(waiting::poll, {2, Unit::timespec}, 3));
  add({SYS_select},         waits(waiting::select, {4, Unit::timeval}));
  add({SYS_pselect6},       waits(waiting::select, {4, Unit::timespec}, 5));
  add({SYS_epoll_wait},     waits(waiting::epoll_wait, {3}));
  add({SYS_epoll_pwait},    waits(waiting::epoll_wait, {3}, 4));
}

void Table::add_transfers() {
  constexpr std::array<Arg, 2> first = {0, no_arg};
  constexpr auto read = on_object<&VirtualObjects::transfer, &Files::serve<&ServedFiles::read>>;
  constexpr auto write = process_files::write;
  constexpr auto traced = by<&Tracer::read>;
  add({SYS_read},           {.owner = read, .tracer = traced, .files = first, .buffer = fills(1),
                             .waits_for = POLLIN, .may_block = true});
  add({SYS_readv},          {.owner = read, .tracer = traced, .files = first,
                             .buffer = fills(1, Holds::iovecs), .waits_for = POLLIN, .may_block = true});
  add({SYS_pread64},        {.owner = read, .tracer = traced, .files = first, .buffer = fills(1),
                             .offset = 3});
  add({SYS_preadv},         {.owner = read, .tracer = traced, .files = first,
                             .buffer = fills(1, Holds::iovecs), .offset = 3});
  add({SYS_write},          {.owner = write, .files = first, .buffer = drains(1), .grown = 0,
                             .waits_for = POLLOUT, .may_block = true});
  add({SYS_writev},         {.owner = write, .files = first, .buffer = drains(1, Holds::iovecs),
                             .grown = 0, .waits_for = POLLOUT, .may_block = true});
  add({SYS_pwrite64},       {.files = first, .buffer = drains(1), .grown = 0});
  add({SYS_pwritev},        {.files = first, .buffer = drains(1, Holds::iovecs), .grown = 0});
  add({SYS_pwritev2},       {.buffer = drains(1, Holds::iovecs), .grown = 0, .irreversible = true});
  add({SYS_ftruncate},      {.files = first, .grown = 0});
  add({SYS_fallocate},      {.files = first, .grown = 0, .file_size = 3});
  add({SYS_sendfile},       {.owner = transfers::copy, .files = {0, 1}, .grown = 0, .count = 3, .may_block = true});
  add({SYS_splice, SYS_copy_file_range},
                            {.owner = transfers::copy, .files = {0, 2}, .grown = 2, .count = 4, .may_block = true});
}

void Table::add_paths() {
  constexpr auto open = process_files::open;
  constexpr auto stat = served<&ServedFiles::stat>;
  constexpr auto access = use_access;
  constexpr auto readlink = process_files::readlink;
  constexpr auto other = served<&ServedFiles::look_up>;
  add({SYS_open},           {.owner = open, .paths = {reads(0)}, .open_flags = 1, .opens = true});
  add({SYS_openat},         {.owner = open, .paths = {at(reads(1))}, .open_flags = 2, .opens = true});
  add({SYS_creat},          {.owner = open, .paths = {reads(0)}, .opens = true});
  // Programs fall back on openat, whose flags are in sight.
  add({SYS_openat2},        {.owner = unsupported, .paths = {at(reads(1))}});
  add({SYS_stat},           {.owner = stat, .paths = {reads(0)}});
  add({SYS_lstat},          {.owner = stat, .paths = {no_follow(reads(0))}});
  add({SYS_newfstatat},     {.owner = stat, .paths = {at(reads(1))}, .at_flags = 3});
  add({SYS_statx},          {.owner = served<&ServedFiles::statx>, .paths = {at(reads(1))},
                             .at_flags = 2});
  add({SYS_access},         {.owner = access, .paths = {reads(0)}, .ignores_contents = true});
  add({SYS_faccessat},      {.owner = access, .paths = {at(reads(1))}, .ignores_contents = true});
  add({SYS_faccessat2},     {.owner = access, .paths = {at(reads(1))}, .at_flags = 3,
                             .ignores_contents = true});
  add({SYS_readlink},       {.owner = readlink, .paths = {no_follow(reads(0))},
                             .buffer = fills(1, Holds::link_text), .ignores_contents = true});
  add({SYS_readlinkat},     {.owner = readlink, .paths = {at(no_follow(reads(1)))},
                             .buffer = fills(2, Holds::link_text), .ignores_contents = true});
  add({SYS_statfs, SYS_getxattr, SYS_listxattr},
                            {.owner = other, .paths = {reads(0)}});
  add({SYS_lgetxattr, SYS_llistxattr},
                            {.owner = other, .paths = {no_follow(reads(0))}});
  add({SYS_inotify_add_watch},
                            {.owner = by<&Files::watch>, .paths = {reads(1)}});
  add({SYS_name_to_handle_at},
                            {.paths = {at(no_follow(reads(1), Link::followed_if_asked))},
                             .at_flags = 4, .irreversible = true});
  add({SYS_chdir},          {.owner = by<&Files::chdir>, .paths = {reads(0)}});
  add({SYS_chroot},         {.owner = by<&Processes::chroot>, .paths = {reads(0)}});
  add({SYS_getcwd},         {.owner = by<&Paths::getcwd>, .buffer = fills(0, Holds::c_path)});
}

void Table::add_changes_to_files() {
  add({SYS_fchmod, SYS_fchown, SYS_fsetxattr, SYS_fremovexattr},
                            {.files = {0, no_arg}, .paths = {alters(no_arg)}});
  add({SYS_chmod, SYS_chown, SYS_setxattr, SYS_removexattr},
                            {.paths = {alters(0)}});
  add({SYS_lchown, SYS_lsetxattr, SYS_lremovexattr},
                            {.paths = {no_follow(alters(0))}});
  add({SYS_truncate},       {.paths = {alters(0)}, .file_size = 1});
  add({SYS_fchmodat},       {.paths = {at(alters(1))}});
  add({SYS_fchownat},       {.paths = {at(alters(1))}, .at_flags = 4});
  // The snapshot gives all the files that it keeps one time.
  add({SYS_utime, SYS_utimes},
                            {.paths = {alters(0)}, .unshareable = true});
  add({SYS_futimesat},      {.paths = {at(alters(1))}, .unshareable = true});
  add({SYS_utimensat},      {.paths = {at(alters(1))}, .at_flags = 3, .unshareable = true});

  const auto names = [](PathArg first, PathArg second = {}, Arg at_flags = no_arg) {
    return SyscallEntry{.paths = {first, second}, .at_flags = at_flags, .changes_names = true};
  };
  // A named pipe is not among what the snapshot keeps of the scratch directory.
  const auto special = [](PathArg path) {
    return SyscallEntry{.paths = {path}, .changes_names = true, .unshareable = true};
  };
  add({SYS_mknod},                   special(creates(0)));
  add({SYS_mknodat},                 special(at(creates(1))));
  add({SYS_mkdir},                   names(creates(0)));
  add({SYS_mkdirat},                 names(at(creates(1))));
  add({SYS_unlink, SYS_rmdir},       names(removes(0)));
  add({SYS_unlinkat},                names(at(removes(1))));
  add({SYS_symlink},                 names(creates(1)));
  add({SYS_symlinkat},               names(at(creates(2))));
  add({SYS_link},                    names(creates(1), links(0)));
  add({SYS_linkat},                  names(at(creates(3)), at(links(1)), 4));
  add({SYS_rename},                  names(replaces(1), moves(0)));
  add({SYS_renameat, SYS_renameat2}, names(at(replaces(3)), at(moves(1))));
}

void Table::add_sockets() {
  constexpr auto transfer = on_object<&VirtualObjects::transfer>;
  add({SYS_socket},         {.owner = on_object<&VirtualObjects::socket>, .guard = by<&Guard::socket>});
  add({SYS_getsockname, SYS_getpeername},
                            {.files = {0, no_arg}});
  add({SYS_setsockopt, SYS_shutdown},
                            {.alters_socket = true, .irreversible = true});
  add({SYS_getsockopt},     {.refine = refine_getsockopt, .files = {0, no_arg}});
  add({SYS_connect},        {.owner = by<&Files::connect>, .socket_address = 1});
  add({SYS_bind},           {.refine = refine_bind, .socket_address = 1, .binds = true,
                             .irreversible = true});
  add({SYS_accept, SYS_accept4},
                            {.waits_for = POLLIN, .may_block = true,
                             .irreversible = true});
  add({SYS_sendto},         {.owner = transfer, .refine = refine_sendto, .buffer = drains(1),
                             .socket_address = 4, .message_flags = 3, .waits_for = POLLOUT, .may_block = true});
  add({SYS_sendmsg},        {.buffer = drains(1, Holds::msghdr), .socket_address = 1, .message_flags = 2,
                             .waits_for = POLLOUT, .may_block = true, .irreversible = true});
  add({SYS_sendmmsg},       {.guard = by<&Guard::sendmmsg>, .irreversible = true});
  add({SYS_recvfrom},       {.owner = transfer, .buffer = fills(1), .message_flags = 3,
                             .waits_for = POLLIN, .may_block = true});
  add({SYS_recvmsg},        {.buffer = fills(1, Holds::msghdr), .message_flags = 2, .waits_for = POLLIN,
                             .may_block = true, .irreversible = true});
}

void Table::add_memory() {
  add({SYS_mmap},           {.owner = use_mmap, .tracer = by<&Tracer::mmap>, .refine = refine_mmap,
                             .files = {4, no_arg}, .changes_mappings = true, .allocates = true});
  add({SYS_brk},            {.owner = by<&AddressSpace::brk>, .tracer = by<&Tracer::brk>,
                             .changes_mappings = true, .allocates = true});
  add({SYS_mremap},         {.owner = by<&AddressSpace::mremap>, .tracer = by<&Tracer::mremap>,
                             .changes_mappings = true, .allocates = true});
  add({SYS_madvise},        {.owner = by<&AddressSpace::madvise>, .tracer = by<&Tracer::madvise>,
                             .changes_mappings = true});
  add({SYS_mprotect},       {.owner = by<&AddressSpace::mprotect>, .changes_mappings = true});
  add({SYS_munmap},         {.owner = by<&AddressSpace::munmap>, .changes_mappings = true});
  add({SYS_mincore, SYS_msync, SYS_membarrier},
                            {.owner = host});
  add({SYS_shmget, SYS_shmat, SYS_shmctl, SYS_semget, SYS_msgget, SYS_mq_open, SYS_mq_unlink},
                            {.guard = by<&Guard::lasting_object>, .irreversible = true});
}

void Table::add_signals() {
  const auto sends = [](auto owner, std::array<Arg, 2> ids) {
    return SyscallEntry{.owner = owner, .guard = by<&Guard::own_process>, .process_ids = ids,
                        .uses_signals = true, .takes_guest_ids = true};
  };
  add({SYS_kill},           {.owner = linux_threads::kill, .guard = by<&Guard::kill>,
                             .refine = refine_kill});
  add({SYS_tkill},             sends(by<&Signals::tkill>, {0, no_arg}));
  add({SYS_tgkill},            sends(by<&Signals::tgkill>, {0, 1}));
  add({SYS_rt_sigqueueinfo},   sends(by<&Signals::sigqueue>, {0, no_arg}));
  add({SYS_rt_tgsigqueueinfo}, sends(by<&Signals::tgsigqueue>, {0, 1}));
  add({SYS_rt_sigaction},   {.owner = by<&Signals::sigaction>});
  add({SYS_rt_sigprocmask}, {.owner = by<&Signals::sigprocmask>});
  add({SYS_sigaltstack},    {.owner = host});
  add({SYS_rt_sigreturn},   {.owner = by<&Signals::sigreturn>, .tracer = by<&Tracer::sigreturn>});
  add({SYS_rt_sigpending},  {.owner = by<&Signals::sigpending>});
  add({SYS_rt_sigtimedwait},{.owner = by<&Signals::sigtimedwait>, .refine = refine_sigtimedwait,
                             .may_block = true});
  add({SYS_rt_sigsuspend},  {.owner = by<&Signals::sigsuspend>, .may_block = true});
  add({SYS_pause},          {.owner = by<&Signals::pause>, .may_block = true});
  add({SYS_signalfd, SYS_signalfd4},
                            {.owner = by<&Signals::signalfd>, .irreversible = true, .unshareable = true});
}

void Table::add_time() {
  add({SYS_clock_gettime},    {.owner = by<&ThreadClocks::clock_gettime>, .vdso_result = 1});
  add({SYS_clock_getres},     {.owner = by<&Clock::clock_getres>, .vdso_result = 1});
  add({SYS_gettimeofday},     {.owner = by<&Clock::gettimeofday>, .vdso_result = 0});
  add({SYS_time},             {.owner = by<&Clock::time>, .vdso_result = 0});
  add({SYS_getrusage},        {.owner = by<&ThreadClocks::getrusage>});
  add({SYS_times},            {.owner = by<&Clock::times>});
  add({SYS_nanosleep},        {.owner = thread_calls::nanosleep, .may_block = true});
  add({SYS_clock_nanosleep},  {.owner = thread_calls::clock_nanosleep, .may_block = true});
  add({SYS_alarm},            {.owner = by<&Timers::alarm>});
  add({SYS_setitimer},        {.owner = by<&Timers::setitimer>});
  add({SYS_getitimer},        {.owner = by<&Timers::getitimer>});
  add({SYS_timer_create},     {.owner = by<&Timers::timer_create>});
  add({SYS_timer_settime},    {.owner = by<&Timers::timer_settime>});
  add({SYS_timer_gettime},    {.owner = by<&Timers::timer_gettime>});
  add({SYS_timer_getoverrun}, {.owner = by<&Timers::timer_getoverrun>});
  add({SYS_timer_delete},     {.owner = by<&Timers::timer_delete>});
  add({SYS_timerfd_create},   {.owner = by<&Timers::timerfd_create>});
  add({SYS_timerfd_settime},  {.owner = by<&Timers::timerfd_settime>});
  add({SYS_timerfd_gettime},  {.owner = by<&Timers::timerfd_gettime>});
}

// The clone that starts a thread is among the calls on processes.
void Table::add_threads() {
  add({SYS_exit},             {.owner = linux_threads::exit});
  add({SYS_gettid},           {.owner = thread_calls::gettid});
  add({SYS_set_tid_address},  {.owner = thread_calls::set_tid_address});
  add({SYS_set_robust_list},  {.owner = thread_calls::set_robust_list});
  add({SYS_sched_yield},      {.owner = thread_calls::sched_yield});
  add({SYS_futex},            {.owner = by<&Futexes::futex>, .refine = refine_futex});
}

void Table::add_identity() {
  constexpr auto user = Identity::user;
  constexpr auto group = Identity::group;
  add({SYS_getpid},                {.owner = linux_threads::getpid});
  add({SYS_getppid},               {.owner = linux_threads::getppid});
  add({SYS_getpgid},               {.owner = by<&ProcessTree::getpgid>});
  add({SYS_getpgrp},               {.owner = by<&ProcessTree::getpgrp>});
  add({SYS_getsid},                {.owner = by<&ProcessTree::getsid>});
  add({SYS_setpgid},               {.owner = by<&ProcessTree::setpgid>});
  add({SYS_setsid},                {.owner = by<&ProcessTree::setsid>});
  add({SYS_getuid},                {.owner = by<&Identity::get_real<user>>});
  add({SYS_getgid},                {.owner = by<&Identity::get_real<group>>});
  add({SYS_geteuid, SYS_setfsuid}, {.owner = by<&Identity::get_effective<user>>});
  add({SYS_getegid, SYS_setfsgid}, {.owner = by<&Identity::get_effective<group>>});
  add({SYS_getresuid},             {.owner = by<&Identity::get_all<user>>});
  add({SYS_getresgid},             {.owner = by<&Identity::get_all<group>>});
  add({SYS_setuid},                {.owner = by<&Identity::set<user, 1>>});
  add({SYS_setgid},                {.owner = by<&Identity::set<group, 1>>});
  add({SYS_setreuid},              {.owner = by<&Identity::set<user, 2>>});
  add({SYS_setregid},              {.owner = by<&Identity::set<group, 2>>});
  add({SYS_setresuid},             {.owner = by<&Identity::set<user, 3>>});
  add({SYS_setresgid},             {.owner = by<&Identity::set<group, 3>>});
  add({SYS_setgroups},             {.owner = by<&Identity::setgroups>});
  add({SYS_capset},                {.owner = by<&Identity::capset>});
  add({SYS_getgroups},             {.owner = host});
  add({SYS_capget},                {.owner = host, .id_pair = 0});
  add({SYS_getrandom},             {.owner = by<&Entropy::getrandom>});
}

void Table::add_processes() {
  constexpr auto task = by<&Guard::new_task>;
  constexpr auto own = by<&Guard::own_process>;
  constexpr auto execve = by<&Processes::execve>;
  const auto spawns = [&](auto owner, decltype(SyscallEntry::refine) refine = nullptr) {
    return SyscallEntry{.owner = owner, .guard = task, .refine = refine, .irreversible = true};
  };
  add({SYS_clone},          spawns(by<&Processes::clone>, refine_clone));
  add({SYS_fork},           spawns(by<&Processes::fork>));
  add({SYS_vfork},          spawns(by<&Processes::vfork>));
  add({SYS_execve},         {.owner = execve, .paths = {reads(0)}, .irreversible = true});
  add({SYS_execveat},       {.owner = execve, .paths = {at(reads(1))}, .at_flags = 4, .irreversible = true});
  add({SYS_wait4},          {.owner = linux_threads::wait4, .may_block = true});
  add({SYS_waitid},         {.owner = wait_calls::waitid, .may_block = true});
  add({SYS_pidfd_open},     {.owner = by<&Pidfds::pidfd_open>, .guard = own, .process_ids = {0, no_arg},
                             .takes_guest_ids = true, .irreversible = true, .unshareable = true});
  add({SYS_pidfd_send_signal},
                            {.owner = by<&Pidfds::pidfd_send_signal>, .irreversible = true});
  add({SYS_exit_group},     {.owner = linux_threads::exit_group});

  add({SYS_getrlimit},      {.owner = by<&Processes::getrlimit>});
  add({SYS_setrlimit},      {.owner = by<&Processes::setrlimit>, .refine = refine_setrlimit<0>,
                             .irreversible = true});
  add({SYS_prlimit64},      {.owner = by<&Processes::prlimit>, .refine = refine_prlimit,
                             .process_ids = {0, no_arg}});
  add({SYS_prctl},          {.owner = host, .refine = refine_prctl});
  add({SYS_setpriority},    {.guard = by<&Guard::priority<PRIO_PROCESS>>, .process_ids = {1, no_arg},
                             .irreversible = true});
  add({SYS_ioprio_set},     {.guard = by<&Guard::priority<ioprio_who_process>>,
                             .process_ids = {1, no_arg}, .irreversible = true});
  add({SYS_sched_setaffinity, SYS_sched_setparam, SYS_sched_setscheduler, SYS_sched_setattr},
                            {.guard = own, .process_ids = {0, no_arg}, .irreversible = true});
  add({SYS_sched_getaffinity, SYS_sched_getparam, SYS_sched_getscheduler, SYS_sched_getattr,
       SYS_sched_rr_get_interval},
                            {.owner = host, .process_ids = {0, no_arg}});
  add({SYS_getpriority, SYS_ioprio_get},
                            {.owner = host, .process_ids = {1, no_arg}});
  add({SYS_uname, SYS_sysinfo, SYS_getcpu, SYS_sync,
       SYS_sched_get_priority_max, SYS_sched_get_priority_min, SYS_arch_prctl, SYS_set_thread_area,
       SYS_get_thread_area, SYS_rseq, SYS_clone3},
                            {.owner = host});
}

// It adds a column to rows that are there.
void Table::add_network() {
  add_model({SYS_socket},      by<&Sockets::socket>);
  add_model({SYS_bind},        by<&Sockets::bind>);
  add_model({SYS_listen},      by<&Sockets::listen>);
  add_model({SYS_accept},      by<&Sockets::accept>);
  add_model({SYS_accept4},     by<&Sockets::accept4>);
  add_model({SYS_connect},     by<&Sockets::connect>);
  add_model({SYS_shutdown},    by<&Sockets::shutdown>);
  add_model({SYS_getsockname}, by<&Sockets::getsockname>);
  add_model({SYS_getpeername}, by<&Sockets::getpeername>);
  add_model({SYS_setsockopt},  by<&Sockets::setsockopt>);
  add_model({SYS_getsockopt},  by<&Sockets::getsockopt>);
  add_model({SYS_ioctl},       by<&Sockets::ioctl>);
  add_model({SYS_epoll_ctl},   by<&Sockets::epoll_ctl>);
  add_model({SYS_recvmmsg},    by<&Sockets::recvmmsg>);
  add_model({SYS_sendmmsg},    by<&Sockets::sendmmsg>);
  add_model({SYS_read, SYS_readv, SYS_recvfrom, SYS_recvmsg}, by<&Sockets::receive>);
  add_model({SYS_write, SYS_writev, SYS_sendto, SYS_sendmsg}, by<&Sockets::send>);
  add_model({SYS_sendfile, SYS_splice},                       by<&Sockets::copy>);
  add_model({SYS_setrlimit, SYS_prlimit64},                   by<&Sockets::set_limit>);
}

// clang-format on

const Table table;

}  // namespace

Syscall look_up(const BridgeSyscall& made) {
  Syscall call{made.number, std::to_array(made.args), made.guest_number, made.narrow,
               table[made.number]};
  if (call.entry.refine != nullptr) call.entry.refine(call.entry, call);
  return call;
}

}  // namespace braid::runtime
