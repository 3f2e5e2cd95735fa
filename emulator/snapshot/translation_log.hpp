// Lets workers start warm. A worker reports each block that it translates or links, and the process
// that forks workers does the same again, so that later ones inherit the result.
//
// Some of that code is not mapped at the snapshot: a library that runs load, or a program that they
// execute. Its file is then borrowed, which is to map it where the worker had it, with whatever the
// snapshot has there set aside. The translations then lie dormant (instrument/modules.hpp).
#pragma once

#include <map>
#include <vector>

#include <braid/emulator/instrument/modules.hpp>
#include <braid/emulator/kernel/syscall.hpp>
#include <braid/emulator/snapshot/lifecycle.hpp>
#include <braid/emulator/snapshot/stash.hpp>

namespace braid::runtime {

class TranslationLog final : public Subsystem {
 public:
  explicit TranslationLog(Runtime& runtime);

  // In a worker or a descendant of one. Elsewhere it does nothing.
  void report(protocol::Translation translation);

  // Before forking a worker. It learns what its family has reported since the last call.
  void warm_up();

  // For one process to call, while there is no worker and once every family has warmed up.
  void clear();

 private:
  struct SetAside {
    Stash stash;
    int flags;  // QEMU's.
  };

  void snapshot() override;
  void start_worker(bool /*restorable*/) override { reporting_ = true; }

  [[nodiscard]] bool name_mapping(protocol::Translation::Block& block);
  void learn(const protocol::Translation& done);
  [[nodiscard]] bool is_in_place(const protocol::Translation::Block& block);
  [[nodiscard]] Pages borrow(const protocol::CodeMapping& wanted);
  void set_aside(Pages pages);
  void give_back();

  Runtime& runtime_;
  protocol::Channel& channel_;
  Modules& modules_;
  // A family is a process of the snapshot, with its workers and all their descendants.
  protocol::Slot family_ = 0;
  bool reporting_ = false;
  std::uint32_t round_ = 0;  // How often the log had been emptied when `learnt_` was counted.
  std::size_t learnt_ = 0;

  // In the code space that is being warmed. By a mapping's number, and empty if it was refused.
  std::map<std::uint32_t, Pages> borrowed_;
  std::vector<SetAside> set_aside_;
};

}  // namespace braid::runtime
