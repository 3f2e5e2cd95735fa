#include <braid/executors/target/scratch.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/files.hpp>
#include <braid/base/folder_tree.hpp>
#include <braid/base/runtime_libraries.hpp>
#include <braid/base/text.hpp>
#include <braid/executors/target/invocation.hpp>

namespace braid::executor_support {
namespace {

namespace fs = std::filesystem;

// In a container, /dev/shm is often tiny, and programs cannot be run from it.
fs::path best_place() {
  constexpr std::uint64_t room_needed = 1 << 30;
  const char* chosen = std::getenv("TMPDIR");
  if (chosen != nullptr && *chosen != '\0') return chosen;
  struct statvfs memory{};
  const bool usable = statvfs("/dev/shm", &memory) == 0 && (memory.f_flag & ST_NOEXEC) == 0 &&
                      memory.f_bavail * memory.f_bsize >= room_needed &&
                      access("/dev/shm", W_OK) == 0;
  return usable ? "/dev/shm" : "/tmp";
}

std::string name_prefix() { return fmt::format("braid-{}-", geteuid()); }

}  // namespace

Scratch::Scratch(const Target& target) {
  claim_directory();
  try {
    fs::create_directory(temporary_folder());
    if (target.file.empty()) {
      input_ = root_ / input_file_name(target);
    } else {
      const fs::path file = fs::absolute(target.file);
      input_ = fs::weakly_canonical(file.parent_path()) / file.filename();
      fixed_input_ = FixedInput::take(input_);
    }
    write_file(input_, {});
  } catch (const std::system_error& error) {
    remove_tree(root_);
    throw UsageError(fmt::format("cannot create the input file: {}; check --file and --extension",
                                 printable(error.what())));
  } catch (const UsageError&) {
    remove_tree(root_);
    throw;
  }
}

Scratch::~Scratch() { remove_tree(root_); }

bool Scratch::is_one(const fs::path& root) {
  return root.filename().native().starts_with(name_prefix());
}

bool Scratch::is_abandoned(const fs::path& root) {
  const UniqueFd lock(open(root.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  return !lock || flock(lock.get(), LOCK_SH | LOCK_NB) == 0;
}

void Scratch::clear() const {
  for (const std::string& name : names_in(root_)) {
    if (root_ / name != input_ && name != call_stub_name) remove_tree(root_ / name);
  }
  fs::create_directory(temporary_folder());
}

// Takes the first free name and not a random one, because a target's behaviour can depend on the
// path of its input. This also reuses the directory of a fuzzer that was killed.
void Scratch::claim_directory() {
  constexpr int max_directories = 10'000;
  std::error_code error;
  const fs::path place = fs::canonical(best_place(), error);
  for (int number = 0; number < max_directories && !error; ++number) {
    root_ = place / fmt::format("{}{:04}", name_prefix(), number);
    if (mkdir(root_.c_str(), 0700) != 0 && errno != EEXIST)
      error = {errno, std::generic_category()};
    lock_ = UniqueFd(open(root_.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    struct stat held{};
    if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 || fstat(lock_.get(), &held) != 0) continue;
    if (held.st_uid != geteuid() || (held.st_mode & 077) != 0 || held.st_nlink == 0) continue;
    std::error_code stuck;
    for (const std::string& name : names_in(root_)) remove_tree(root_ / name);
    if (fs::is_empty(root_, stuck)) return;
  }
  throw UsageError(fmt::format("cannot make a directory in {}: {}; set TMPDIR to a writable one",
                               quoted(best_place().native()),
                               error ? error.message() : "all names are taken"));
}

}  // namespace braid::executor_support
