// Who the guest believes it is. It is a value, so each run starts from the same one.
//
// Its process id is fixed, although every worker has its own. Its user and group change only here:
// a program that drops its privileges does not change those of the emulator.
#pragma once

#include <braid/emulator/kernel/syscall_table.hpp>

namespace braid::runtime {

class Identity {
 public:
  // Above the kernel's highest, so neither can be mistaken for a real process.
  static constexpr pid_t guest_pid = 4'194'305;
  static constexpr pid_t guest_parent_pid = 4'194'304;

  Identity();

  // This process is now the one that has the fixed id.
  void become_main_process() { main_pid_ = getpid(); }

  // Makes a call whose effect is Effect::identity.
  Result call(const Syscall& call);

  // Changes the fixed id to the real one, in the arguments of any call, and in a path under /proc.
  void reveal(Syscall& call, const Traits& traits) const;

 private:
  struct Ids {
    std::uint32_t real;
    std::uint32_t effective;
    std::uint32_t saved;
  };

  [[nodiscard]] Result disguise(Result pid) const { return pid == main_pid_ ? guest_pid : pid; }
  Result change(Ids& ids, Ids wanted) const;
  Result set_all(Ids& ids, std::uint32_t id) const;
  Result set_real_and_effective(Ids& ids, std::uint32_t real, std::uint32_t effective) const;

  pid_t main_pid_;
  Ids user_;
  Ids group_;
};

}  // namespace braid::runtime
