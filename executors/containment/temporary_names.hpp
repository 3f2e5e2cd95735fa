// The names that a native target makes in /tmp and the other folders that all programs share. Each
// is a link to the same name in the target's own TMPDIR, where the file really is. So the kernel
// serves most calls on it unaided, and it counts towards the quota and goes with the run.
//
// The link leads through a descriptor that each target has for its scratch directory. Instances
// that use the same name therefore share the link, and each finds its own file behind it.
#pragma once

#include <filesystem>
#include <map>
#include <mutex>
#include <set>

#include <braid/executors/containment/held_call.hpp>
#include <braid/executors/target/scratch.hpp>

namespace braid::executor_support {

// This class is thread-safe.
class TemporaryNames {
 public:
  // Leaves the folders in `writable` alone, and removes links that a killed fuzzer has left.
  TemporaryNames(const Scratch& scratch, const std::vector<std::string>& writable);
  ~TemporaryNames();
  TemporaryNames(const TemporaryNames&) = delete;
  TemporaryNames& operator=(const TemporaryNames&) = delete;

  // Gives the caller the descriptor that the links lead through. A program may have closed it.
  void install_scratch_fd(const HeldCall& call) const;

  [[nodiscard]] bool is_shared(const std::filesystem::path& folder) const;
  [[nodiscard]] bool is_own(const std::filesystem::path& name) const;

  // The real path of the file behind a shared name.
  [[nodiscard]] std::filesystem::path file_for(const std::filesystem::path& name) const {
    return own_folder_ / name.filename();
  }

  // Makes the link. False if the name is not in a shared folder, or is someone else's.
  [[nodiscard]] bool claim(const HeldCall& call, const std::filesystem::path& name);

  // Call this after a change to a name's file. It keeps the link only if the file exists.
  void settle(const std::filesystem::path& name);

  // Call these after the scratch directory's own snapshot and restore.
  void take_snapshot();
  void restore();

 private:
  [[nodiscard]] std::filesystem::path link_for(const std::filesystem::path& name) const;
  void hold(const std::filesystem::path& name);
  void release(const std::filesystem::path& name) const;
  void settle_locked(const std::filesystem::path& name);

  std::filesystem::path own_folder_;
  UniqueFd scratch_;
  std::map<std::filesystem::path, UniqueFd> shared_folders_;
  std::mutex mutex_;
  std::set<std::filesystem::path> names_;
  std::set<std::filesystem::path> at_snapshot_;
};

}  // namespace braid::executor_support
