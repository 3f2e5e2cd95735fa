#include "ablate/running/store.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <algorithm>
#include <thread>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/folder_tree.hpp>
#include <braid/base/text.hpp>

#include "ablate/running/reaper.hpp"

namespace braid::ablate {
namespace {

namespace fs = std::filesystem;

constexpr const char* marker = ".braid-ablate";
constexpr std::size_t largest_result = 256 << 20;

}  // namespace

std::string file_name_for(const std::string& name) {
  constexpr std::size_t longest = 48;
  std::string plain = name.substr(0, longest);
  const auto awkward = [](unsigned char c) {
    return isalnum(c) == 0 && c != '-' && c != '_' && c != '=';
  };
  std::ranges::replace_if(plain, awkward, '_');
  if (plain == name) return name;
  return fmt::format("{}.{:08x}", plain, content_hash(view_of(name)) >> 32);
}

Store::Store(const fs::path& root) : root_(root) {
  const auto refuse = [&](const std::string& problem) {
    throw UsageError(fmt::format("{} {}; give another -o", quoted(root.native()), problem));
  };
  try {
    fs::create_directories(root_);
    if (!fs::is_empty(root_) && !fs::exists(root_ / marker)) {
      refuse("holds files that are not an experiment's results");
    }
    lock_ = UniqueFd(open((root_ / marker).c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666));
    if (!lock_) throw std::system_error(errno, std::generic_category());
  } catch (const std::system_error& error) {
    refuse("cannot be written to: " + error.code().message());
  }
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    refuse("is in use by a running experiment");
  }
}

fs::path Store::folder_of(const Trial& trial) const {
  return root_ / "trials" / file_name_for(trial.subject->name.text) /
         file_name_for(trial.variant->name.text) / std::to_string(trial.number);
}

std::optional<Result> Store::result_of(const Trial& trial) const {
  const fs::path file = folder_of(trial) / "result.json";
  if (!fs::exists(file)) return std::nullopt;
  return Result::decode(text_of(read_file(file, largest_result)));
}

void Store::save(const Trial& trial, const Result& result) const {
  put(folder_of(trial) / "result.json", result.encode());
}

void Store::put(const fs::path& name, std::string_view contents) const {
  const fs::path file = root_ / name;
  const fs::path draft = file.parent_path() / ".draft";
  write_file(draft, view_of(contents));
  fs::rename(draft, file);
}

ClaimedFolder::ClaimedFolder(fs::path path, Kind kind, const Interrupt& interrupt)
    : path_(std::move(path)), kind_(kind) {
  fs::create_directories(path_.parent_path());
  for (;; std::this_thread::sleep_for(poll_period)) {
    if (interrupt.requested()) throw Stopped{};
    const bool exists =
        mkdir(path_.c_str(), kind == Kind::temporary ? 0700 : 0777) == 0 || errno == EEXIST;
    if (exists)
      lock_ = UniqueFd(open(path_.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    if (exists && !lock_ && errno == ENOENT) continue;  // Its last user has just removed it.
    struct stat held{};
    if (!exists || !lock_ || fstat(lock_.get(), &held) != 0) {
      throw std::system_error(errno, std::generic_category(),
                              "cannot use " + quoted(path_.native()));
    }
    if (kind == Kind::temporary && held.st_uid != geteuid()) {
      throw std::runtime_error(quoted(path_.native()) + " is another user's; set TMPDIR");
    }
    const bool taken = flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (!taken && fstat(lock_.get(), &held) == 0 && held.st_nlink > 0) break;
  }
  for (const std::string& left : names_in(path_)) remove_tree(path_ / left);
  if (!fs::is_empty(path_)) throw std::runtime_error("cannot empty " + quoted(path_.native()));
}

ClaimedFolder::~ClaimedFolder() {
  if (kind_ == Kind::temporary) remove_tree(path_);
}

}  // namespace braid::ablate
