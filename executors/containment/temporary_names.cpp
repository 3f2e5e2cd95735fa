#include <braid/executors/containment/temporary_names.hpp>

#include <thread>

#include <fmt/core.h>

#include <braid/base/folder_tree.hpp>
#include <braid/base/path_text.hpp>

namespace braid::executor_support {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;

constexpr int scratch_fd = 197;  // Next to those of a fork server.

// A removal takes microseconds, unless its fuzzer has been suspended.
constexpr auto patience = 10s;
constexpr auto retry_period = 100us;

fs::path link_at(const fs::path& name) {
  std::error_code no_link;
  return fs::read_symlink(name, no_link);
}

UniqueFd open_folder(const fs::path& folder) {
  return UniqueFd(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

// A flag by which instances tell each other what they are doing with a name. It is a read lock on
// one byte of the folder, so it needs no file and ends with its process. An instance raises its own
// flag before it looks at the opposite one.
class Flag {
 public:
  enum class Says : std::uint8_t { in_use, being_removed };

  Flag(const UniqueFd& folder, const fs::path& name, Says says)
      : folder_(folder.get()),
        byte_(static_cast<off_t>(fs::hash_value(name.filename()) >> 3 << 1) +
              static_cast<off_t>(says)) {}

  void raise() const { control(F_OFD_SETLK, F_RDLCK); }
  void lower() const { control(F_OFD_SETLK, F_UNLCK); }
  [[nodiscard]] bool raised_by_another() const { return control(F_OFD_GETLK, F_WRLCK) == F_RDLCK; }

 private:
  short control(int command, short type) const {  // NOLINT(modernize-use-nodiscard)
    struct flock lock{type, SEEK_SET, byte_, 1, 0};
    fcntl(folder_, command, &lock);
    return lock.l_type;
  }

  int folder_;
  off_t byte_;
};

}  // namespace

TemporaryNames::TemporaryNames(const Scratch& scratch, const std::vector<std::string>& writable)
    : own_folder_(scratch.temporary_folder()), scratch_(open_folder(scratch.root())) {
  for (const char* usual : {"/tmp", "/var/tmp", "/dev/shm"}) {
    std::error_code absent;
    const fs::path folder = fs::canonical(usual, absent);
    if (absent || is_under_any(folder.native(), writable)) continue;
    shared_folders_.try_emplace(folder, open_folder(folder));
    for (const std::string& name : names_in(folder)) {
      if (is_own(folder / name)) release(folder / name);
    }
  }
}

TemporaryNames::~TemporaryNames() {
  for (const fs::path& name : names_) release(name);
}

void TemporaryNames::install_scratch_fd(const HeldCall& call) const {
  const fs::path present = link_at(call.link_to(scratch_fd));
  // If it is there, it may have been marked to close on exec.
  if (present.empty() || present == own_folder_.parent_path()) call.install(scratch_, scratch_fd);
}

bool TemporaryNames::is_shared(const fs::path& folder) const {
  return shared_folders_.contains(folder);
}

fs::path TemporaryNames::link_for(const fs::path& name) const {
  return fmt::format("/proc/thread-self/fd/{}", scratch_fd) / own_folder_.filename() /
         name.filename();
}

bool TemporaryNames::is_own(const fs::path& name) const {
  return is_shared(name.parent_path()) && link_at(name) == link_for(name);
}

bool TemporaryNames::claim(const HeldCall& call, const fs::path& name) {
  // The target may have replaced its folder with a link to one of the user's.
  if (!is_shared(name.parent_path()) || !link_at(own_folder_).empty()) return false;
  install_scratch_fd(call);
  const std::scoped_lock lock(mutex_);
  hold(name);
  return is_own(name);
}

void TemporaryNames::hold(const fs::path& name) {
  const UniqueFd& folder = shared_folders_.at(name.parent_path());
  Flag(folder, name, Flag::Says::in_use).raise();
  const Flag removal(folder, name, Flag::Says::being_removed);
  for (auto left = patience / retry_period; left > 0 && removal.raised_by_another(); --left) {
    std::this_thread::sleep_for(retry_period);
  }
  std::error_code is_there;
  fs::create_symlink(link_for(name), name, is_there);
  names_.insert(name);
}

void TemporaryNames::release(const fs::path& name) const {
  const UniqueFd& folder = shared_folders_.at(name.parent_path());
  const Flag use(folder, name, Flag::Says::in_use);
  const Flag removal(folder, name, Flag::Says::being_removed);
  use.lower();
  removal.raise();
  if (!use.raised_by_another() && is_own(name)) unlink(name.c_str());
  removal.lower();
}

void TemporaryNames::settle(const fs::path& name) {
  const std::scoped_lock lock(mutex_);
  settle_locked(name);
}

void TemporaryNames::take_snapshot() {
  const std::scoped_lock lock(mutex_);
  at_snapshot_ = names_;
}

void TemporaryNames::restore() {
  const std::scoped_lock lock(mutex_);
  names_.insert(at_snapshot_.begin(), at_snapshot_.end());
  for (const fs::path& name : std::exchange(names_, {})) settle_locked(name);
}

void TemporaryNames::settle_locked(const fs::path& name) {
  std::error_code ignored;
  if (fs::exists(fs::symlink_status(file_for(name), ignored))) return hold(name);
  release(name);
  names_.erase(name);
}

}  // namespace braid::executor_support
