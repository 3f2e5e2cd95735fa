// Every call on files passes through here. It is answered if it can be, and otherwise made by the
// kernel in such a way that the restore can undo it.
#pragma once

#include <braid/emulator/containment/file_guard.hpp>
#include <braid/emulator/containment/file_journal.hpp>
#include <braid/emulator/kernel/files/served_files.hpp>

namespace braid::runtime {

class Files {
 public:
  Files(protocol::Channel& channel, const protocol::Config& config, Entropy& entropy);

  [[nodiscard]] InputFile& input() { return input_; }

  // Where the next read would start. Nothing unless the descriptor is open to the input.
  [[nodiscard]] std::optional<std::uint64_t> position_in_input(int fd);

  // Once the program is loaded. Until then, standard error takes the emulator's own complaints.
  void start_program(bool first_emulator);

  void take_snapshot();
  void start_run(ByteView input);

  // Returns whether the run changed any file.
  bool restore();

  // In the supervisor, after a worker that did not restore.
  void clean_up();

  // Before anything else looks at the call's path. An answer is its failure.
  [[nodiscard]] Answer redirect(Syscall& call, const Traits& traits) {
    return guard_ ? guard_->redirect(call, traits) : std::nullopt;
  }

  [[nodiscard]] Answer answer(const Syscall& call, const Traits& traits);
  Result pass_on(const Syscall& call, const Traits& traits);

  // Without the journal, as before the snapshot.
  Result pass_on_unrecorded(const Syscall& call, const Traits& traits);

  // Before the kernel, or another process, gets to see the descriptors or the input.
  void make_real();

  // For a run that will not be restored.
  void abandon();

  // Whether the call would overwrite a descriptor that the restore needs.
  [[nodiscard]] bool replaces_copy(const Syscall& call) const;

 private:
  [[nodiscard]] bool undo(auto& changes);
  void return_to_directory() const;
  void follow(const Syscall& call, const Traits& traits, Result result);

  const protocol::Config& config_;
  InputFile input_;
  FileCache cache_{input_};
  Descriptors descriptors_;
  ServedFiles served_;
  std::optional<FileGuard> guard_;  // Takes the journal's place, under containment.
  FileJournal journal_;
  std::string directory_at_snapshot_;
  mode_t umask_at_snapshot_ = 0;
  bool surroundings_changed_ = false;
};

}  // namespace braid::runtime
