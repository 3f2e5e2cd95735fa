#include <braid/emulator/kernel/syscall_table.hpp>

#include <linux/futex.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/un.h>

namespace braid::runtime {
namespace {

using Arg = Traits::Arg;
constexpr Arg no_arg = Traits::no_arg;
constexpr std::size_t table_size = 512;

constexpr Traits::PathArg path(Arg index) { return {index, no_arg}; }
constexpr Traits::PathArg path_at(Arg index) { return {index, static_cast<Arg>(index - 1)}; }

constexpr auto table = [] {
  std::array<Traits, table_size> rows{};
  rows.fill({});  // GCC 12 would leave zeros in the rows that are not assigned.
  const auto give = [&](Traits traits, std::initializer_list<std::size_t> numbers) {
    for (const std::size_t number : numbers) rows[number] = traits;
  };
  using enum Effect;

  // clang-format off
#define NR(name) SYS_##name
  give({none}, {NR(uname), NR(sysinfo), NR(getcwd), NR(getrlimit), NR(getrusage), NR(times),
                NR(getcpu), NR(getpriority), NR(clock_getres), NR(sched_yield), NR(arch_prctl),
                NR(set_thread_area), NR(get_thread_area),
                NR(set_robust_list), NR(rseq), NR(clone3), NR(getgroups), NR(capget), NR(getpgrp),
                NR(rt_sigaction), NR(rt_sigprocmask), NR(rt_sigreturn), NR(sigaltstack),
                NR(mincore), NR(msync), NR(membarrier), NR(sync), NR(prctl), NR(getitimer),
                NR(sched_get_priority_max), NR(sched_get_priority_min)});
  give({.effect = none, .process_ids = {0, no_arg}},
       {NR(prlimit64), NR(sched_getaffinity), NR(sched_getparam), NR(sched_getscheduler),
        NR(getpgid), NR(getsid)});
  give({.process_ids = {0, no_arg}},
       {NR(sched_setaffinity), NR(sched_setparam), NR(sched_setscheduler), NR(sched_setattr),
        NR(pidfd_open)});
  give({.process_ids = {0, 1}}, {NR(setpgid)});
  give({.process_ids = {1, no_arg}}, {NR(setpriority), NR(ioprio_set)});

  give({memory}, {NR(brk), NR(munmap), NR(mprotect), NR(mremap), NR(madvise)});
  give({memory, {4, no_arg}}, {NR(mmap)});

  give({files}, {NR(close), NR(dup), NR(dup2), NR(dup3), NR(fcntl), NR(umask), NR(fchdir),
                 NR(socket), NR(connect), NR(epoll_ctl)});
  give({.effect = files, .paths = {path(1)}}, {NR(inotify_add_watch)});
  give({.effect = files, .unshareable = true},
       {NR(pipe), NR(pipe2), NR(socketpair), NR(memfd_create), NR(eventfd), NR(eventfd2),
        NR(epoll_create), NR(epoll_create1), NR(inotify_init), NR(inotify_init1)});
  give({.unshareable = true}, {NR(timerfd_create), NR(timer_create), NR(signalfd), NR(signalfd4)});
  give({files, {0, no_arg}},
       {NR(lseek), NR(fstat), NR(fstatfs), NR(ioctl), NR(fadvise64), NR(readahead), NR(getdents),
        NR(getdents64), NR(pread64), NR(preadv), NR(pwrite64), NR(pwritev), NR(ftruncate),
        NR(fallocate), NR(fsync), NR(fdatasync), NR(fgetxattr), NR(flistxattr), NR(getsockname),
        NR(getpeername)});
  give({.effect = files, .descriptors = {0, no_arg}, .may_block = true},
       {NR(read), NR(readv), NR(write), NR(writev), NR(flock)});
  give({.effect = files, .descriptors = {0, 1}, .may_block = true}, {NR(sendfile)});
  give({.effect = files, .descriptors = {0, 2}, .may_block = true},
       {NR(splice), NR(copy_file_range)});
  give({.effect = files, .may_block = true}, {NR(poll), NR(select), NR(epoll_wait)});
  give({.effect = files, .paths = {path(0)}},
       {NR(open), NR(creat), NR(stat), NR(lstat), NR(access), NR(readlink), NR(statfs), NR(chdir),
        NR(getxattr), NR(lgetxattr), NR(listxattr), NR(llistxattr)});
  give({.effect = files, .paths = {path_at(1)}},
       {NR(openat), NR(newfstatat), NR(statx), NR(faccessat), NR(faccessat2), NR(readlinkat)});
  give({.paths = {path_at(1)}}, {NR(openat2), NR(name_to_handle_at)});

  give({file_system, {0, no_arg}}, {NR(fchmod), NR(fchown), NR(fsetxattr), NR(fremovexattr)});
  give({.effect = file_system, .paths = {path(0)}},
       {NR(mkdir), NR(mknod), NR(unlink), NR(rmdir), NR(truncate), NR(chmod), NR(chown), NR(lchown),
        NR(utime), NR(utimes), NR(setxattr), NR(lsetxattr), NR(removexattr), NR(lremovexattr)});
  give({.effect = file_system, .paths = {path_at(1)}},
       {NR(mkdirat), NR(mknodat), NR(unlinkat), NR(fchmodat), NR(fchownat), NR(utimensat),
        NR(futimesat)});
  // The path that the call creates comes first.
  give({.effect = file_system, .paths = {path(1)}}, {NR(symlink)});
  give({.effect = file_system, .paths = {path_at(2)}}, {NR(symlinkat)});
  give({.effect = file_system, .paths = {path(1), path(0)}}, {NR(link), NR(rename)});
  give({.effect = file_system, .paths = {path_at(3), path_at(1)}},
       {NR(linkat), NR(renameat), NR(renameat2)});

  give({signals}, {NR(alarm), NR(setitimer), NR(rt_sigpending)});
  give({.effect = signals, .process_ids = {0, no_arg}}, {NR(kill), NR(tkill), NR(rt_sigqueueinfo)});
  give({.effect = signals, .process_ids = {0, 1}}, {NR(tgkill), NR(rt_tgsigqueueinfo)});
  give({.effect = signals, .may_block = true},
       {NR(pause), NR(rt_sigsuspend), NR(rt_sigtimedwait), NR(ppoll), NR(pselect6),
        NR(epoll_pwait)});

  give({clock}, {NR(clock_gettime), NR(gettimeofday), NR(time)});
  give({.effect = clock, .may_block = true}, {NR(nanosleep), NR(clock_nanosleep), NR(futex)});
  give({randomness}, {NR(getrandom)});
  give({identity},
       {NR(getpid), NR(gettid), NR(getppid), NR(set_tid_address), NR(getuid), NR(geteuid),
        NR(getresuid), NR(getgid), NR(getegid), NR(getresgid), NR(setuid), NR(setreuid),
        NR(setresuid), NR(setgid), NR(setregid), NR(setresgid), NR(setfsuid), NR(setfsgid),
        NR(setgroups), NR(capset)});

  give({.effect = spawn, .unshareable = true}, {NR(clone), NR(fork), NR(vfork)});
  give({.effect = execute, .paths = {path(0)}}, {NR(execve)});
  give({.effect = execute, .paths = {path_at(1)}}, {NR(execveat)});
  give({exit}, {NR(exit), NR(exit_group)});
#undef NR
  // clang-format on
  return rows;
}();

bool is_any_of(auto value, auto... choices) {
  return ((value == static_cast<decltype(value)>(choices)) || ...);
}

// The emulator needs these itself, so a limit on them belongs to a run.
bool emulator_needs(int resource) { return is_any_of(resource, RLIMIT_FSIZE, RLIMIT_NPROC); }

bool binds_to_file(const Syscall& call) {
  const auto start = load_guest<std::array<char, 3>>(call.args[1]);
  return start && (*start)[0] == AF_UNIX && (*start)[1] == 0 && (*start)[2] != '\0';
}

// The AT_* flags that a call on a path has.
int given_at_flags(const Syscall& call) {
  switch (call.number) {
    case SYS_statx:
      return call.int_arg(2);
    case SYS_newfstatat:
    case SYS_faccessat2:
    case SYS_utimensat:
      return call.int_arg(3);
    case SYS_fchownat:
    case SYS_linkat:
    case SYS_execveat:
    case SYS_name_to_handle_at:
      return call.int_arg(4);
    default:
      return 0;
  }
}

}  // namespace

Traits traits_of(const Syscall& call) {
  const auto number = static_cast<std::size_t>(call.number);
  Traits traits = number < table_size ? table[number] : Traits{};
  const auto harmless_if = [&](bool harmless) {
    if (!harmless) traits.effect = Effect::irreversible;
  };
  switch (call.number) {
    case SYS_mmap:
      if ((call.int_arg(3) & MAP_ANONYMOUS) == 0) break;
      traits.descriptors[0] = no_arg;
      // Another process could see what is written there, so it could not be taken back.
      traits.unshareable = (call.int_arg(3) & MAP_SHARED) != 0;
      harmless_if(!traits.unshareable);
      break;
    case SYS_prlimit64:
      harmless_if(call.args[2] == 0);
      traits.unshareable = call.args[2] != 0 && emulator_needs(call.int_arg(1));
      break;
    case SYS_setrlimit:
      traits.unshareable = emulator_needs(call.int_arg(0));
      break;
    case SYS_prctl:
      harmless_if(is_any_of(call.int_arg(0), PR_GET_NAME, PR_CAPBSET_READ, PR_GET_DUMPABLE,
                            PR_GET_KEEPCAPS, PR_GET_SECCOMP, PR_GET_NO_NEW_PRIVS,
                            PR_GET_SECUREBITS));
      break;
    case SYS_ioctl:
      // isatty() learns nothing of a file's contents.
      if (call.int_arg(1) == TCGETS) traits.descriptors[0] = no_arg;
      break;
    case SYS_futex:
      traits.may_block = is_any_of(call.int_arg(1) & FUTEX_CMD_MASK, FUTEX_WAIT, FUTEX_WAIT_BITSET);
      break;
    case SYS_bind:
      if (binds_to_file(call)) traits.paths[0] = {1, no_arg, offsetof(sockaddr_un, sun_path)};
      break;
    default:
      break;
  }
  return traits;
}

std::string_view name_of(const Syscall& call) {
  const char* name = bridge_syscall_name(call.guest_number);
  return name != nullptr ? name : "an unknown system call";
}

PathAt path_in(const Syscall& call, Traits::PathArg arg) {
  if (arg.path == no_arg) return {};
  return {arg.directory == no_arg ? AT_FDCWD : call.int_arg(arg.directory),
          bridge_string(call.args[arg.path] + arg.offset)};
}

bool follows_link(const Syscall& call, std::size_t path) {
  if (const auto flags = open_flags(call)) {
    return (*flags & O_NOFOLLOW) == 0 && (*flags & (O_CREAT | O_EXCL)) != (O_CREAT | O_EXCL);
  }
  if (call.number == SYS_linkat || call.number == SYS_name_to_handle_at) {
    const bool is_new_name = call.number == SYS_linkat && path == 0;
    return !is_new_name && (given_at_flags(call) & AT_SYMLINK_FOLLOW) != 0;
  }
  return (given_at_flags(call) & AT_SYMLINK_NOFOLLOW) == 0 && !changes_names(call) &&
         !is_any_of(call.number, SYS_lstat, SYS_readlink, SYS_readlinkat, SYS_lchown, SYS_lgetxattr,
                    SYS_llistxattr, SYS_lsetxattr, SYS_lremovexattr);
}

bool allows_empty_path(const Syscall& call) { return (given_at_flags(call) & AT_EMPTY_PATH) != 0; }

bool changes_names(const Syscall& call) {
  return is_any_of(call.number, SYS_mkdir, SYS_mkdirat, SYS_mknod, SYS_mknodat, SYS_unlink,
                   SYS_unlinkat, SYS_rmdir, SYS_link, SYS_linkat, SYS_symlink, SYS_symlinkat,
                   SYS_rename, SYS_renameat, SYS_renameat2);
}

std::optional<int> open_flags(const Syscall& call) {
  switch (call.number) {
    case SYS_open:
      return call.int_arg(1);
    case SYS_openat:
      return call.int_arg(2);
    case SYS_creat:
      return O_WRONLY | O_CREAT | O_TRUNC;
    default:
      return std::nullopt;
  }
}

}  // namespace braid::runtime
