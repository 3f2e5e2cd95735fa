#include <braid/executors/qemu/detail/scratch.hpp>

#include <sys/statvfs.h>

#include <fmt/core.h>

#include <braid/framework/error.hpp>
#include <braid/framework/files.hpp>
#include <braid/framework/text.hpp>

namespace braid::detail {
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

}  // namespace

Scratch::Scratch(const Target& target) {
  std::string pattern = best_place() / "braid-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) {
    throw UsageError(fmt::format("cannot make a directory in {}: {}; set TMPDIR to a writable one",
                                 quoted(best_place().native()),
                                 std::generic_category().message(errno)));
  }
  root_ = fs::canonical(pattern);
  try {
    fs::create_directory(temporary_folder());
    if (target.file.empty()) {
      const bool needs_dot = !target.extension.empty() && !target.extension.starts_with('.');
      input_ = root_ / fmt::format("input{}{}", needs_dot ? "." : "", target.extension);
    } else {
      take_fixed_path(fs::absolute(target.file));
    }
    write_file(input_, {});
  } catch (const std::system_error& error) {
    clean_up();
    throw UsageError(fmt::format("cannot create the input file: {}; check --file and --extension",
                                 printable(error.what())));
  }
}

Scratch::~Scratch() { clean_up(); }

void Scratch::take_fixed_path(const fs::path& file) {
  const fs::file_status status = fs::symlink_status(file);
  if (fs::exists(status) && !fs::is_regular_file(status)) {
    throw std::system_error(EEXIST, std::generic_category(),
                            file.native() + " is not a plain file");
  }
  // If this is there already, a fuzzer was killed, and the file itself holds one of its inputs.
  set_aside_ = file.native() + ".before-braid";
  if (fs::exists(status) && !fs::exists(set_aside_)) fs::rename(file, set_aside_);
  input_ = file;
}

void Scratch::clean_up() {
  std::error_code ignored;
  if (!input_.empty()) {
    fs::remove(input_, ignored);
    fs::rename(set_aside_, input_, ignored);
  }
  fs::remove_all(root_, ignored);
}

}  // namespace braid::detail
