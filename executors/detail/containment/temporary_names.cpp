#include <braid/executors/detail/containment/temporary_names.hpp>

#include <algorithm>
#include <thread>

#include <braid/executors/detail/folder_tree.hpp>
#include <braid/executors/detail/path_text.hpp>

namespace braid::detail {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;

// For the run of another instance that uses the same fixed name.
constexpr auto patience = 200ms;
constexpr auto retry_period = 100us;

fs::path link_at(const fs::path& name) {
  std::error_code no_link;
  return fs::read_symlink(name, no_link);
}

}  // namespace

TemporaryNames::TemporaryNames(const Scratch& scratch, const std::vector<std::string>& writable)
    : own_folder_(scratch.temporary_folder()) {
  for (const char* usual : {"/tmp", "/var/tmp", "/dev/shm"}) {
    std::error_code absent;
    const fs::path folder = fs::canonical(usual, absent);
    if (absent || is_under_any(folder.native(), writable)) continue;
    shared_folders_.push_back(folder);
    for (const std::string& name : names_in(folder)) {
      if (is_own(folder / name)) unlink((folder / name).c_str());
    }
  }
}

TemporaryNames::~TemporaryNames() {
  for (const fs::path& name : names_) {
    if (is_own(name)) unlink(name.c_str());
  }
}

bool TemporaryNames::is_shared(const fs::path& folder) const {
  return std::ranges::count(shared_folders_, folder) > 0;
}

bool TemporaryNames::is_own(const fs::path& name) const { return link_at(name) == file_for(name); }

bool TemporaryNames::claim(const fs::path& name) {
  // The target may have replaced its folder with a link to one of the user's.
  if (!is_shared(name.parent_path()) || !link_at(own_folder_).empty()) return false;
  const auto deadline = std::chrono::steady_clock::now() + patience;
  while (symlink(file_for(name).c_str(), name.c_str()) != 0 && !is_own(name)) {
    std::error_code ignored;
    const fs::path other = link_at(name).parent_path().parent_path();
    const bool is_users = !Scratch::is_one(other) && fs::exists(fs::symlink_status(name, ignored));
    if (is_users || std::chrono::steady_clock::now() > deadline) return false;
    if (Scratch::is_one(other) && Scratch::is_abandoned(other)) unlink(name.c_str());
    std::this_thread::sleep_for(retry_period);
  }
  return true;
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
  if (fs::exists(fs::symlink_status(file_for(name), ignored))) {
    fs::create_symlink(file_for(name), name, ignored);
    names_.insert(name);
  } else {
    if (is_own(name)) unlink(name.c_str());
    names_.erase(name);
  }
}

}  // namespace braid::detail
