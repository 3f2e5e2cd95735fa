// Who the guest believes it is. It is a value, so each run starts from the same one.
//
// Its process id is fixed, although every worker has its own. Its user and group change only here:
// a program that drops its privileges does not change those of the emulator.
#pragma once

#include <braid/emulator/kernel/syscall.hpp>

namespace braid::runtime {

class Scheduler;

class Identity {
 public:
  // Above the kernel's highest, so neither can be mistaken for a real process. Further threads get
  // the ids that follow.
  static constexpr pid_t guest_pid = 4'194'305;
  static constexpr pid_t guest_parent_pid = 4'194'304;

  Identity();

  // This process is now the one that has the fixed id.
  void become_main_process() {
    main_pid_ = ::getpid();
    parent_pid_ = ::getppid();
  }

  // This process's id and real user, as the guest knows them.
  [[nodiscard]] pid_t own_pid() const { return for_guest(::getpid()); }
  [[nodiscard]] std::uint32_t uid() const { return ids_[user].real; }

  Result getpid(const Syscall& /*call*/) { return own_pid(); }
  Result getppid(const Syscall& /*call*/) {
    return ::getpid() == main_pid_ ? guest_parent_pid : for_guest(::getppid());
  }

  // The host's id of a process or a group, and of that process's session, as the guest knows them.
  [[nodiscard]] pid_t for_guest(pid_t id) const;
  [[nodiscard]] pid_t session_for_guest(pid_t process, pid_t session) const;

  // The calls on a user's ids, and the same calls on a group's.
  enum Whose : std::uint8_t { user, group };

  template <Whose Who>
  Result get_real(const Syscall& /*call*/) {
    return ids_[Who].real;
  }
  template <Whose Who>
  Result get_effective(const Syscall& /*call*/) {
    return ids_[Who].effective;
  }
  template <Whose Who>
  Result get_all(const Syscall& call) {
    return store(call, ids_[Who]);
  }

  // setuid, setreuid and setresuid, which are given so many ids.
  template <Whose Who, unsigned Given>
  Result set(const Syscall& call) {
    return change(ids_[Who], wanted(call, ids_[Who], Given));
  }

  Result setgroups(const Syscall& /*call*/) { return is_root() ? 0 : -EPERM; }
  Result capset(const Syscall& /*call*/) { return 0; }

  // Changes the guest's ids to the host's, in the arguments of any call, and in a path under /proc.
  void reveal(Syscall& call, Scheduler& scheduler) const;

  // The other way round, for what the call has given.
  [[nodiscard]] Result disguise(const Syscall& call, Result result);

  // The descriptor that was last opened to rename a thread. It may have been closed since.
  int renaming_descriptor = -1;

 private:
  struct Ids {
    std::uint32_t real;
    std::uint32_t effective;
    std::uint32_t saved;
  };

  [[nodiscard]] pid_t on_host(pid_t id, Scheduler& scheduler) const;
  void reveal_in_path(Syscall& call, Scheduler& scheduler) const;
  [[nodiscard]] bool is_root() const { return ids_[user].effective == 0; }
  [[nodiscard]] Ids wanted(const Syscall& call, const Ids& ids, unsigned given) const;
  Result change(Ids& ids, Ids wanted) const;
  static Result store(const Syscall& call, Ids ids);

  pid_t main_pid_;
  pid_t parent_pid_;
  pid_t first_session_;
  pid_t new_session_ = 0;  // Containment only pretends that setsid makes one.
  std::array<Ids, 2> ids_;
};

}  // namespace braid::runtime
