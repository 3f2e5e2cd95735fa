#include <braid/stages/detail/foreign_queue.hpp>

#include <sys/stat.h>

#include <algorithm>
#include <fstream>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/files.hpp>
#include <braid/base/text.hpp>
#include <braid/base/whole_file.hpp>
#include <braid/framework/store/entry_name.hpp>
#include <braid/framework/store/input_files.hpp>
#include <braid/framework/team/team.hpp>

namespace braid {
namespace {

namespace fs = std::filesystem;

// The wait between two listings, for each file listed. It is about fifty times the listing's cost.
constexpr std::chrono::microseconds wait_per_file{250};

// The label for imported entries' file names: the folder's name, or its parent's for a `queue/`.
std::string label_of(const fs::path& folder) {
  constexpr std::size_t longest_label = 32;
  const fs::path path = (fs::absolute(folder) / "").lexically_normal().parent_path();
  std::string label = (path.filename() == "queue" ? path.parent_path() : path).filename();
  std::ranges::replace_if(label, [](unsigned char c) { return isalnum(c) == 0 && c != '-'; }, '_');
  return label.substr(0, longest_label);
}

std::vector<InputFile> files_if_any(const fs::path& folder) try {
  std::error_code absent;
  return fs::exists(folder, absent) ? list_input_files(folder) : std::vector<InputFile>{};
} catch (const UsageError&) {
  return {};  // The other program may remove anything at any time.
}

// A hash that changes with the file, and with --max-len so that a file too large is tried again.
std::uint64_t version_of(const InputFile& file, std::uint64_t max_len) {
  struct stat status{};
  stat(file.path.c_str(), &status);
  return content_hash(
      view_of(fmt::format("{} {} {} {}.{} {}", file.name, status.st_ino, status.st_size,
                          status.st_ctim.tv_sec, status.st_ctim.tv_nsec, max_len)));
}

}  // namespace

ForeignQueue::ForeignQueue(fs::path folder, const Session& session)
    : folder_(std::move(folder)),
      session_(&session),
      name_(label_of(folder_)),
      record_(framework::Team(session.settings).folder(framework::Team::first) / ".synced" /
              (name_ + ".foreign")) {
  std::ifstream record(record_);
  for (std::uint64_t version = 0; record >> version;) known_versions_.insert(version);
}

void ForeignQueue::fetch(const Peers::Import& import) {
  if (Clock::now() < next_listing_) return;
  std::vector<InputFile> files = files_if_any(folder_);
  std::vector<std::pair<std::uint64_t, fs::path>> unread;
  for (InputFile& file : files) {
    const std::uint64_t version = version_of(file, session_->settings.target.max_len);
    if (!known_versions_.contains(version)) unread.emplace_back(version, std::move(file.path));
  }
  next_listing_ = Clock::now() + std::ssize(files) * wait_per_file;

  std::vector<std::uint64_t> done;
  try {
    for (const auto& [version, file] : unread) {
      read(file, import);
      known_versions_.insert(version);
      done.push_back(version);
    }
  } catch (const Stopped&) {
    remember(done);
    throw;
  }
  remember(done);
}

void ForeignQueue::read(const fs::path& file, const Peers::Import& import) const {
  Bytes input;
  try {
    input = read_file(file, session_->settings.target.max_len);
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::no_such_file_or_directory) return;
    session_->notice(fmt::format("skipped {}: {}", quoted(file.native()),
                                 error.code() == std::errc::file_too_large
                                     ? "it is larger than --max-len"
                                     : error.code().message()));
  }
  if (input.empty()) return;
  const auto entry = framework::EntryName::parse(file.filename().native());
  import(input, fmt::format("sync:{},src:{:06}", name_, entry ? entry->number : 0));
}

void ForeignQueue::remember(const std::vector<std::uint64_t>& versions) const {
  if (versions.empty()) return;
  std::string lines;
  for (const std::uint64_t version : versions) lines += fmt::format("\n{}", version);
  std::error_code error;
  fs::create_directory(record_.parent_path(), error);
  if (error) fail_to_write(record_.parent_path(), error.value());
  extend_file(record_, view_of(lines));
}

}  // namespace braid
