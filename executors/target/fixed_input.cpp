#include <braid/executors/target/fixed_input.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <chrono>
#include <map>
#include <optional>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/folder_tree.hpp>
#include <braid/base/process/quiet_thread.hpp>
#include <braid/base/text.hpp>

namespace braid::executor_support {
namespace {

using namespace std::chrono_literals;
namespace fs = std::filesystem;
using Time = std::chrono::nanoseconds;

constexpr auto record_period = 20ms;
// For how long after its last record a holder, or its target, may still have written the file.
constexpr auto write_margin = 400ms;

Time time_of(const auto& time) { return std::chrono::seconds(time.tv_sec) + Time(time.tv_nsec); }

// Reads the clock that the kernel stamps files with.
Time now() {
  timespec time{};
  clock_gettime(CLOCK_REALTIME_COARSE, &time);
  return time_of(time);
}

std::optional<struct statx> status_of(const fs::path& path) {
  struct statx file{};
  const int result =
      statx(AT_FDCWD, path.c_str(), AT_SYMLINK_NOFOLLOW, STATX_BASIC_STATS | STATX_BTIME, &file);
  return result == 0 ? std::optional(file) : std::nullopt;
}

// Who wrote the file that is at the path after a kill.
enum class Owner : std::uint8_t { fuzzer, user, unknown };

// There is no record after a power cut or from an earlier release. An input file is created
// straight after the user's is set aside, so a file that is much younger is the user's.
Owner guess_owner(const struct statx& file, const struct statx& set_aside) {
  const bool made_later = (file.stx_mask & STATX_BTIME) != 0 &&
                          time_of(file.stx_btime) > time_of(set_aside.stx_ctime) + write_margin;
  return made_later ? Owner::user : Owner::unknown;
}

// Renames the file to `name`, or to a numbered variant if that is taken, and tells the user.
void keep_as(const fs::path& file, const std::string& name, std::string_view what) {
  std::string free_name = name;
  for (int copy = 2; status_of(free_name); ++copy) free_name = fmt::format("{}.{}", name, copy);
  fs::rename(file, free_name);
  fmt::print(stderr, "an earlier command with this --file was killed; {} is kept as {}\n", what,
             quoted(free_name));
}

}  // namespace

struct FixedInput::Record {
  std::int64_t had_file = 0;
  Time alive{};
  Time changed{};  // When the file was last seen to change. The emulator seldom writes it.

  [[nodiscard]] Owner owner_of(const struct statx& file) const {
    const Time written = time_of(file.stx_ctime);
    if (written < alive) return Owner::fuzzer;
    return written < changed + write_margin ? Owner::unknown : Owner::user;
  }
};

std::shared_ptr<FixedInput> FixedInput::take(const fs::path& path) {
  static std::map<fs::path, std::weak_ptr<FixedInput>> held;
  std::shared_ptr<FixedInput> hold = held[path].lock();
  if (!hold) held[path] = hold = std::make_shared<FixedInput>(path);
  return hold;
}

FixedInput::FixedInput(fs::path path)
    : path_(std::move(path)),
      set_aside_(path_.native() + ".before-braid"),
      lock_path_(path_.native() + ".braid-lock") {
  lock();
  try {
    recover();
    const auto file = status_of(path_);
    if (file && !S_ISREG(file->stx_mode)) {
      throw std::system_error(EEXIST, std::generic_category(),
                              path_.native() + " is not a plain file");
    }
    had_file_ = file.has_value();
    const Record record{had_file_ ? 1 : 0, now(), {}};
    write_file(lock_path_, {reinterpret_cast<const std::uint8_t*>(&record), sizeof record});
    if (had_file_) fs::rename(path_, set_aside_);
    recorder_ = quiet_thread([this, record](const auto& stop) { keep_record(stop, record); });
  } catch (const std::system_error&) {
    unlink(lock_path_.c_str());
    throw;
  }
}

FixedInput::~FixedInput() {
  recorder_ = {};
  put_back(had_file_);
  unlink(lock_path_.c_str());
}

void FixedInput::lock() {
  constexpr auto patience = 1s;  // For a holder that has been killed, and has yet to die.
  for (auto waited = 0ms; waited < patience; waited += record_period) {
    lock_ = UniqueFd(open(lock_path_.c_str(), O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600));
    if (!lock_) throw std::system_error(errno, std::generic_category(), path_.native());
    struct stat held{};
    if (flock(lock_.get(), LOCK_EX | LOCK_NB) == 0 && fstat(lock_.get(), &held) == 0 &&
        held.st_nlink > 0) {
      return;
    }
    std::this_thread::sleep_for(record_period);
  }
  throw UsageError(
      fmt::format("another of Braid's commands is writing its inputs to {}; stop that one, or give "
                  "--file another path",
                  quoted(path_.native())));
}

void FixedInput::recover() const {
  Record record;
  const bool recorded = pread(lock_.get(), &record, sizeof record, 0) == sizeof record;
  const auto set_aside = status_of(set_aside_);
  // Nothing was taken, or the user's file is back already.
  if (!set_aside && (!recorded || record.had_file != 0)) return;

  const auto file = status_of(path_);
  const bool is_input =
      !file || (S_ISREG(file->stx_mode) &&
                (file->stx_size == 0 || time_of(file->stx_mtime) == time_of(input_time)));
  const Owner owner = is_input   ? Owner::fuzzer
                      : recorded ? record.owner_of(*file)
                                 : guess_owner(*file, *set_aside);
  if (owner == Owner::user) {
    if (set_aside) keep_as(set_aside_, set_aside_, "the file that it had set aside");
    return;
  }
  if (owner == Owner::unknown) {
    keep_as(path_, path_.native() + ".after-braid", "what was probably its last input");
  }
  put_back(set_aside.has_value());
}

// The target may have put anything at the path.
void FixedInput::put_back(bool had_file) const {
  if (had_file && !status_of(set_aside_)) return;
  remove_tree(path_);
  if (had_file) rename(set_aside_.c_str(), path_.c_str());
}

void FixedInput::keep_record(const std::stop_token& stop, Record record) const {
  for (Time last_change{}; !stop.stop_requested(); std::this_thread::sleep_for(record_period)) {
    record.alive = now();
    if (const auto file = status_of(path_); file && file->stx_size > 0) {
      const Time change = time_of(file->stx_ctime);
      if (std::exchange(last_change, change) != change) record.changed = record.alive;
    }
    if (pwrite(lock_.get(), &record, sizeof record, 0) < 0) return;
  }
}

}  // namespace braid::executor_support
