// Decides where each change to a file goes: to the file itself, to the overlay, or nowhere. It also
// counts the space that the changes take, and puts the scratch directory back.
//
// Without containment it refuses nothing, and a change within a file that was there before goes to
// that file. New, renamed and removed files still go to the overlay, so that they can be undone.
#pragma once

#include <map>

#include <braid/base/folder_snapshot.hpp>
#include <braid/emulator/containment/ledger.hpp>
#include <braid/emulator/containment/listings.hpp>
#include <braid/emulator/kernel/files/descriptors.hpp>
#include <braid/emulator/snapshot/lifecycle.hpp>

namespace braid::runtime {

class FileGuard {
 public:
  FileGuard(protocol::Channel& channel, const protocol::Config& config, const Lifecycle& lifecycle,
            const Descriptors& descriptors);

  void start_program() {
    overlay_.look_again();
    ledger_.start_run();
  }

  // Whether start-up has written more than is worth writing again after each run that changes it.
  [[nodiscard]] bool holds_too_much() const { return ledger_.exceeds(2 << 20, 256); }

  // Both are for the snapshot. The first moves the real logs that are open into the overlay.
  void copy_logs();
  void take_snapshot();

  // Points a call that only reads at what the target has changed. An answer is its failure.
  [[nodiscard]] Answer redirect(Syscall& call) {
    return overlay_.in_use() ? redirect_paths(call) : std::nullopt;
  }

  [[nodiscard]] std::string on_host(PathAt path) {
    return overlay_.on_host(overlay_.find(path, true, Overlay::Links::all));
  }

  // The failure of a connect to a path, if that is known without the kernel.
  [[nodiscard]] Answer refuse_connection(const Syscall& call);

  // Makes any call, once the descriptors are real.
  Result call(Syscall call);
  Result watch(Syscall call);  // inotify_add_watch.
  Result getdents(const Syscall& call) { return listings_.getdents(call); }

  // Also after what other processes have done.
  void undo();

  // Whether this process has changed a file since the last `undo`, and one that stays changed.
  [[nodiscard]] bool used() const { return used_; }
  [[nodiscard]] bool left_changes() const { return left_changes_; }
  void expect_change() { used_ = true; }

 private:
  enum class Route : std::uint8_t { direct, overlay, refused };

  // One of a call's paths.
  struct Named {
    std::size_t index;
    Place place;
    FileUse use;
  };

  [[nodiscard]] Place find_to_read(PathAt path, bool follow, Overlay::Links links);
  [[nodiscard]] Answer look_up(const Syscall& call, std::vector<Named>& named);
  [[nodiscard]] Answer spare_folder(const Syscall& call, const Place& place) const;
  [[nodiscard]] Answer redirect_paths(Syscall& call);
  [[nodiscard]] Answer refuse_socket(const Place& place);
  [[nodiscard]] Route route_for(const Place& place, FileUse use);
  [[nodiscard]] Route route_uncontained(const Place& place, FileUse use);
  [[nodiscard]] bool is_copied_folder(const Place& place) const;
  [[nodiscard]] bool copies_after_all(const Syscall& call, const Place& place) const;
  [[nodiscard]] bool is_own_output(const Place& place) const;
  [[nodiscard]] int admit(const Syscall& call, const Place& place, FileUse use, Route route);
  [[nodiscard]] int admit_folder(const Place& folder, FileUse use);
  void settle(const Syscall& call, std::span<const Named* const> prepared, bool succeeded);

  Result open_to_read(const Syscall& call);
  Result change_by_path(Syscall& call);
  Result open_setting(Syscall& call, const Place& place);
  Result change_by_descriptor(const Syscall& call, int fd);
  Result grow(Syscall& call);
  Result use_socket(Syscall& call);

  const protocol::Config& config_;
  const protocol::Control& control_;
  const Lifecycle& lifecycle_;
  const Descriptors& descriptors_;
  bool contained_;
  Ledger ledger_;
  Overlay overlay_;
  Listings listings_{overlay_};
  std::vector<std::string> writable_;
  std::vector<std::string> copied_;  // The folders in which a real file can be changed as a copy.
  std::optional<FolderSnapshot> snapshot_;
  std::array<std::map<std::string, Place, std::less<>>, 2> known_;  // At the snapshot, by `follow`.
  bool used_ = false;
  bool left_changes_ = false;
};

}  // namespace braid::runtime
