#include <braid/framework/store/output_directory.hpp>

#include <fcntl.h>
#include <sys/file.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <thread>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/shell_text.hpp>
#include <braid/base/text.hpp>
#include <braid/framework/store/entry_name.hpp>
#include <braid/framework/store/input_files.hpp>

namespace braid::framework {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

constexpr auto queue = static_cast<std::size_t>(Folder::queue);

// A stored number that is further than this beyond the last file is taken to be damaged.
constexpr std::uint32_t widest_gap = 1'000'000;

// Labels hold seeds' names, which may be long, or awkward in a shell.
fs::path path_of(Folder folder, std::uint32_t number, std::string_view label) {
  constexpr std::size_t longest_label = 200;
  std::string plain(label.substr(0, longest_label));
  const auto awkward = [](char c) { return !consists_of({&c, 1}, ":,.+-"); };
  std::ranges::replace_if(plain, awkward, '_');
  return fmt::format("{}/id:{:06},{}", name_of(folder), number, plain);
}

}  // namespace

std::string_view name_of(Folder folder) {
  constexpr std::array names = {"queue", "crashes", "hangs", "oom", "flaky", "spool"};
  return names[static_cast<std::size_t>(folder)];
}

OutputDirectory::OutputDirectory(fs::path root) : root_(std::move(root)) {
  std::signal(SIGXFSZ, SIG_IGN);  // So that a limit on the size of files is an error like others.
  try {
    fs::create_directories(root_);
    lock();
    for (const Folder folder : all_folders) {
      fs::create_directories(root_ / name_of(folder));
      if (access((root_ / name_of(folder)).c_str(), W_OK) != 0 ||
          access(root_.c_str(), W_OK) != 0) {
        throw std::system_error(errno, std::generic_category());
      }
      scan(folder);
    }
  } catch (const std::system_error& error) {
    if (DiskFull::is_meant_by(error.code().value())) throw DiskFull(root_, error.code().value());
    throw UsageError(
        fmt::format("cannot write to the output directory {}: {}; give -o a writable directory",
                    quoted(root_.native()), error.code().message()));
  }
  reserve_room();
}

// AFL++ locks its directory in the same way, so Braid and AFL++ exclude each other too.
void OutputDirectory::lock() {
  // The processes of a campaign that has just been killed take a moment to go.
  const auto deadline = std::chrono::steady_clock::now() + 2s;
  lock_ = UniqueFd(open(root_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!lock_) throw std::system_error(errno, std::generic_category());
  while (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    if (std::chrono::steady_clock::now() > deadline) {
      throw UsageError(
          fmt::format("{} is in use by another running fuzzer; stop that one, or give another -o",
                      quoted(root_.native())));
    }
    std::this_thread::sleep_for(10ms);
  }
}

void OutputDirectory::scan(Folder folder) {
  const auto index = static_cast<std::size_t>(folder);
  for (const auto& entry : fs::directory_iterator(root_ / name_of(folder))) {
    const auto name = EntryName::parse(entry.path().filename().native());
    std::error_code broken_link;
    if (!name || !entry.is_regular_file(broken_link)) continue;
    next_numbers_[index] = std::max(next_numbers_[index], name->number + 1);
    if (name->is_placeholder) continue;
    // If two files have one number, the same file keeps it whatever the order of the listing.
    fs::path& file = files_[index].try_emplace(name->number, entry.path()).first->second;
    file = std::min(file, entry.path());
  }
}

// The reserve is a file without a name, so nothing is left of it however the process ends.
void OutputDirectory::reserve_room() {
  constexpr std::uintmax_t largest_reserve = 8 << 20;
  constexpr std::uintmax_t share_of_free_room = 8;  // At most 1/8 of the free space.
  std::error_code unknown;
  const std::uintmax_t size =
      std::min(largest_reserve, fs::space(root_, unknown).available / share_of_free_room);
  UniqueFd reserve(open(root_.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600));
  if (reserve && fallocate(reserve.get(), 0, 0, static_cast<off_t>(size)) == 0) {
    reserve_ = std::move(reserve);
  }
}

void OutputDirectory::write(auto&& attempt) try { attempt(); } catch (const DiskFull&) {
  // The reserve is truncated and not just closed, because a child process may have it open too.
  if (disk_full_ || !reserve_ || ftruncate(reserve_.get(), 0) != 0) throw;
  disk_full_ = std::current_exception();
  attempt();
}

void OutputDirectory::check_room() const {
  if (disk_full_) std::rethrow_exception(disk_full_);
}

void OutputDirectory::put(const fs::path& file, ByteView contents, Outlasts outlasts) {
  write([&] { replace_file(root_, file, contents, outlasts); });
}

void OutputDirectory::append(const fs::path& file, ByteView contents) {
  write([&] { extend_file(root_ / file, contents); });
}

std::uint32_t OutputDirectory::add(Folder folder, std::string_view label, ByteView contents) {
  const auto index = static_cast<std::size_t>(folder);
  const std::uint32_t number = next_numbers_[index];
  const fs::path file = path_of(folder, number, label);
  const bool is_result = folder != Folder::queue && folder != Folder::spool;
  put(file, contents, is_result ? Outlasts::power_cut : Outlasts::process);
  if (is_result && number == 0) {
    // The folders above the first result may not be on the disk yet either.
    for (const char* up : {".", "..", "../.."}) flush_folder(root_ / up);
  }
  files_[index].emplace(number, root_ / file);
  return next_numbers_[index]++;
}

// An old entry is already on the disk, so its new form is flushed, or a power cut could lose both.
// The kernel has not written a young entry yet, so there is nothing to lose, and most are young.
void OutputDirectory::rewrite(Folder folder, std::uint32_t number, ByteView contents) {
  const fs::path& file = files(folder).at(number);
  std::error_code gone;
  const bool is_old = fs::last_write_time(file, gone) < fs::file_time_type::clock::now() - 30s;
  put(name_of(folder) / file.filename(), contents,
      is_old ? Outlasts::power_cut : Outlasts::process);
}

void OutputDirectory::remove(Folder folder, std::uint32_t number) {
  fs::remove(files(folder).at(number));
  files_[static_cast<std::size_t>(folder)].erase(number);
}

void OutputDirectory::retire_numbers_below(std::uint64_t number) {
  std::uint32_t& next = next_numbers_[queue];
  if (number > next && number - next <= widest_gap) next = static_cast<std::uint32_t>(number);
}

std::size_t OutputDirectory::adopt_strays() {
  Files& entries = files_[queue];
  const std::size_t before = entries.size();
  for (const InputFile& file : list_input_files(root_ / name_of(Folder::queue))) {
    const auto name = EntryName::parse(file.name);
    const auto entry = name ? entries.find(name->number) : entries.end();
    if (entry != entries.end() && entry->second == file.path) continue;
    const std::uint32_t number = next_numbers_[queue]++;
    const fs::path numbered =
        root_ / path_of(Folder::queue, number, "orig:" + file.path.filename().native());
    fs::rename(file.path, numbered);
    entries.emplace(number, numbered);
  }
  return entries.size() - before;
}

void OutputDirectory::fill_gaps() {
  const Files& entries = files_[queue];
  if (next_numbers_[queue] - entries.size() > widest_gap) return;
  for (std::uint32_t number = 0; number < next_numbers_[queue]; ++number) {
    const fs::path placeholder = path_of(Folder::queue, number, EntryName::placeholder_label);
    if (entries.contains(number)) {
      unlink((root_ / placeholder).c_str());  // The user has put the entry back.
    } else if (!fs::exists(root_ / placeholder)) {
      put(placeholder, {});
    }
  }
}

}  // namespace braid::framework
