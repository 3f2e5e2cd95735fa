// Gives each call the host's paths in place of the guest's, so that nothing after it need know of
// --sysroot, of chroot or of Debian's cross libraries.
#pragma once

#include <map>

#include <braid/base/sysroot.hpp>
#include <braid/emulator/kernel/syscall.hpp>
#include <braid/emulator/snapshot/lifecycle.hpp>

namespace braid::runtime {

class Paths final : public Subsystem {
 public:
  // The host's path of the folder that the process has made its root, if it has.
  using Jail = protocol::Text<512>;

  // All processes of a run share the count of `changes`.
  Paths(const protocol::Config& config, Jail& jail, std::uint64_t& changes);

  // As chroot does. The path is the host's.
  Result change_root(PathAt path);

  // After the jail has been set by other means.
  void follow_jail();

  // The first path that a program needs. Without --sysroot, it decides where libraries are.
  [[nodiscard]] const char* find_loader(const std::string& loader);

  // What that would give for a new program, without any change here.
  [[nodiscard]] std::string loader_of_next_program(const std::string& loader,
                                                   bool is_big_endian) const;

  [[nodiscard]] bool rooted() const { return !root_.folder.empty(); }
  [[nodiscard]] bool sealed() const { return sealed_; }

  // Gives an answer only if the call has to fail.
  [[nodiscard]] Answer resolve(Syscall& call);

  // Nothing if links form a loop.
  [[nodiscard]] std::optional<std::string> on_host(PathAt path, bool follow);

  // The other way round.
  [[nodiscard]] std::string_view for_guest(std::string_view host_path) const;

  // Puts a path that the call has returned in the guest's terms.
  [[nodiscard]] Result disguise(const Syscall& call, Result result) const;
  Result getcwd(const Syscall& call) { return disguise(call, call.pass_on()); }

  // After any change to the names in the file system. It holds for the other processes too.
  void forget() { ++changes_; }

 private:
  // Once there may be native programs, the file system can change unseen.
  void join_run(protocol::Job& /*job*/) override { remembering_ = false; }
  void leave_program() override { root_ = first_root(); }
  void start_run(Run& /*run*/) override { follow_jail(); }
  void abandon() override { remembering_ = false; }
  void restore(Restoration& restoration) override {
    if (restoration.files_changed) forget();
  }

  [[nodiscard]] Sysroot first_root() const;  // Of a new program.
  [[nodiscard]] Answer resolve_socket(Syscall& call);

  const Sysroot given_root_;
  Sysroot root_ = given_root_;
  Sysroot root_outside_;  // While it is in a jail.
  Jail& jail_;
  std::uint64_t& changes_;
  std::uint64_t changes_seen_ = 0;
  std::string followed_jail_;
  bool sealed_;
  bool remembering_ = true;
  std::string loader_;
  std::array<std::map<std::string, std::optional<std::string>, std::less<>>, 2>
      known_;  // By `follow`.
};

}  // namespace braid::runtime
