// Who the guest believes it is. It is a value, so each run starts from the same one.
//
// Its user and group change only here: a program that drops its privileges does not change those of
// the emulator.
#pragma once

#include <braid/emulator/kernel/syscall.hpp>

namespace braid::runtime {

class Identity {
 public:
  // Above the kernel's highest, so neither can be mistaken for a real process. Further processes
  // and threads get the ids that follow.
  static constexpr pid_t guest_pid = 4'194'305;
  static constexpr pid_t guest_parent_pid = 4'194'304;

  Identity();

  // Its real user.
  [[nodiscard]] std::uint32_t uid() const { return ids_[user].real; }
  [[nodiscard]] bool is_root() const { return ids_[user].effective == 0; }

  // Whether the file's mode forbids its real user to write it, although the host may not know that
  // user.
  [[nodiscard]] bool may_not_write(PathAt path) const;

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

  // The descriptor that was last opened to rename a thread. It may have been closed since.
  int renaming_descriptor = -1;

 private:
  struct Ids {
    std::uint32_t real;
    std::uint32_t effective;
    std::uint32_t saved;
  };

  [[nodiscard]] Ids wanted(const Syscall& call, const Ids& ids, unsigned given) const;
  Result change(Ids& ids, Ids wanted) const;
  static Result store(const Syscall& call, Ids ids);

  std::array<Ids, 2> ids_;
};

}  // namespace braid::runtime
