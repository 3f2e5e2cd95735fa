// The owner of the calls on files and descriptors. It answers a call itself if it can, and
// otherwise has the host's kernel make it in such a way that the restore can undo it.
#pragma once

#include <map>

#include <braid/emulator/containment/file_guard.hpp>
#include <braid/emulator/kernel/files/served_files.hpp>
#include <braid/emulator/kernel/private/private_files.hpp>
#include <braid/emulator/kernel/private/virtual_objects.hpp>

namespace braid::runtime {

class Files final : public Subsystem {
 public:
  explicit Files(Runtime& runtime);

  [[nodiscard]] InputFile& input() { return input_; }
  [[nodiscard]] ServedFiles& served() { return served_; }
  [[nodiscard]] VirtualObjects& objects() { return objects_; }

  // Where the next read would start. Nothing unless the descriptor is open to the input.
  [[nodiscard]] std::optional<std::uint64_t> position_in_input(int fd);

  // Once the program is loaded. Until then, standard error takes the emulator's own complaints.
  void start_program(bool first_emulator);

  // During start-up: whether the call changes a file in a way that the snapshot could not hold.
  [[nodiscard]] bool changes_for_good(const Syscall& call) const;

  // Before a file is mapped. Writes through a shared mapping leave no other sign.
  void before_mapping(const Syscall& call);

  // Before anything else looks at the call's path. An answer is its failure.
  [[nodiscard]] Answer redirect(Syscall& call);
  void after_call();

  // Where the host has the file at a path that has not been redirected.
  [[nodiscard]] std::string on_host(PathAt path) { return guard_.on_host(path); }

  // Before the host's kernel, or another process, gets to see the descriptors or the input.
  void make_real();
  void close_all();  // As a process ends.
  [[nodiscard]] bool are_real() const { return !descriptors_.is_virtual(); }

  // As the host's poll with no timeout. It returns whether any is ready.
  [[nodiscard]] bool poll(std::span<pollfd> descriptors);
  [[nodiscard]] bool is_nonblocking(int fd);
  // Closes one that the guest has not been given.
  void take_back(int fd);

  // For a real descriptor. A regular file never blocks, so its reads and writes need no poll.
  [[nodiscard]] bool is_regular(int fd);

  // Has the host make any call.
  Result call(const Syscall& call) { return names_copy(call) ? -EBADF : pass_on(call); }

  // The same, unless that function of ServedFiles can answer it.
  template <auto Serve>
  Result serve(const Syscall& call) {
    if (names_copy(call)) return -EBADF;
    Answer answer = (served_.*Serve)(call);
    if (!answer && !are_real()) {
      make_real();
      answer = (served_.*Serve)(call);
    }
    return answer ? *answer : pass_on(call);
  }

  // The same for a call on a pipe, a socket, an eventfd or an epoll set, or else what `Next` does.
  template <auto Serve, auto Next = &Files::call>
  Result on_object(const Syscall& call) {
    const Answer answer = (objects_.*Serve)(call);
    return answer ? *answer : (this->*Next)(call);
  }

  void note_socket_pair(std::array<int, 2> ends);

  // The calls whose effects have to be followed.
  Result open(const Syscall& call);
  Result close(const Syscall& call);
  Result close_range(const Syscall& call);
  template <auto Serve>
  Result duplicate(const Syscall& call) {
    return duplicated(call.int_arg(0), serve<Serve>(call));
  }
  Result dup2(const Syscall& call);
  Result watch(const Syscall& call);
  Result write(const Syscall& call);
  Result getdents(const Syscall& call);
  Result connect(const Syscall& call);
  Result socketpair(const Syscall& call);
  Result chdir(const Syscall& call);
  Result change_surroundings(const Syscall& call);

 private:
  void snapshot() override;
  void start_run(Run& run) override;
  void join_run(protocol::Job& job) override;
  void abandon() override;
  void leave_program() override;
  void restore(Restoration& restoration) override;
  void clean_up() override;

  // Whether the call acts on one of the descriptors that are kept for the restore.
  [[nodiscard]] bool names_copy(const Syscall& call) const {
    const bool takes_one = call.entry.descriptor == 0 || call.entry.files[0] == 0;
    return takes_one && descriptors_.is_copy(call.int_arg(0));
  }
  [[nodiscard]] bool are_unchanged() const;
  Result pass_on(const Syscall& call);
  Result duplicated(int fd, Result copy);
  void before_closing(int fd);
  void keep_for_waiting_threads(int fd);
  void closed(int fd);
  [[nodiscard]] bool may_come_earlier() const;  // Of the snapshot.
  [[nodiscard]] bool has_lost_file() const;
  void undo_changes();
  void return_to_directory() const;

  Runtime& runtime_;
  const protocol::Config& config_;
  InputFile input_;
  FileCache cache_{input_};
  Descriptors descriptors_;
  PrivateFiles private_;
  VirtualObjects objects_{runtime_, descriptors_};
  ServedFiles served_;
  FileGuard guard_;
  std::map<int, bool> regular_;  // For the descriptors that have been asked about.
  std::string directory_at_snapshot_;
  mode_t umask_at_snapshot_ = 0;
  bool surroundings_changed_ = false;
  bool starts_real_ = false;  // In every run.
};

}  // namespace braid::runtime
