// The file system as the target sees it: the real one, under a folder in its scratch
// directory that holds its changes. The file /a/b that it makes or alters is FOLDER/a/b, and a real
// one that it removes is hidden there by a link with a special text. A folder that is in both
// shows the names of both.
//
// The kernel's overlayfs would need a user namespace, which containers and several distributions
// forbid.
#pragma once

#include <sys/stat.h>

#include <braid/emulator/kernel/syscall.hpp>

namespace braid::runtime {

// Where a path leads.
struct Place {
  enum class Layer : std::uint8_t {
    none,      // There is nothing of that name.
    real,      // Also a real folder that has changes in it.
    own,       // In the overlay.
    nameless,  // Behind /proc/self/fd: a pipe, or a file that has been removed.
  };

  std::string name;  // Absolute and without links, as the target knows it.
  Layer layer = Layer::real;
  mode_t type = S_IFDIR;
  bool hides_real = false;
  int error = 0;             // Why the path does not get as far as its last part.
  bool via_overlay = false;  // Otherwise the kernel would find the same by itself.
};

class Overlay {
 public:
  Overlay(protocol::Channel& channel, const protocol::Config& config)
      : in_use_(channel.containment.overlay_in_use), folder_(config.containment.overlay.get()) {}

  // While it is not, every path means what it says.
  [[nodiscard]] bool in_use() const { return in_use_.load(std::memory_order_relaxed); }

  // After the folder has been put back, or before the first call.
  void look_again() { in_use_ = access(folder_.c_str(), F_OK) == 0; }

  // Links under /proc need real descriptors, so only a call that changes files follows them.
  enum class Links : bool { outside_proc, all };
  [[nodiscard]] Place find(PathAt path, bool follow, Links links);

  [[nodiscard]] std::string copy_of(const Place& place) const { return folder_ + place.name; }
  [[nodiscard]] std::string on_host(const Place& place) const {
    return place.layer == Place::Layer::own ? copy_of(place) : place.name;
  }

  // Whether a path in the overlay stands for a real file that has been removed.
  [[nodiscard]] static bool marks_removal(const std::string& copy);

  // Gets the overlay ready for a call on `copy_of(place)`. A real file is copied, or only its mode
  // is. Returns 0 or an errno.
  [[nodiscard]] int prepare(const Place& place, bool with_contents);

  // After that call.
  void settle(const Place& place, bool succeeded) const;

  // The same two, for a call that may remove, move or replace a folder. The first is for a real
  // one, and the second comes before `settle` for any place.
  [[nodiscard]] int prepare_folder(const Place& folder, bool with_contents);
  void settle_folder(const Place& place, bool succeeded) const;

  // Of the files that would have to be copied with a real folder. Nothing if there are too many, or
  // one of them cannot be copied.
  [[nodiscard]] std::optional<std::uint64_t> size_of_contents(const Place& folder) const;

 private:
  // Adds one part to a folder's path.
  [[nodiscard]] Place step(const Place& folder, const std::string& part) const;
  [[nodiscard]] std::string link_target(const Place& folder, Place& place) const;
  [[nodiscard]] std::string start_of(PathAt path, bool& via_overlay) const;
  [[nodiscard]] bool make_folders(const std::string& folder) const;
  [[nodiscard]] std::vector<Place> real_contents(const Place& folder) const;
  [[nodiscard]] int copy_folder(const Place& folder) const;
  void hide_real_names(const std::string& name, bool has_real) const;

  std::atomic<bool>& in_use_;
  std::string folder_;
};

}  // namespace braid::runtime
