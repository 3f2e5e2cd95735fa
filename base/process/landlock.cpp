#include <braid/base/process/landlock.hpp>

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/syscall.h>

#include <algorithm>

namespace braid {
namespace {

// These are newer than Debian 12's headers.
constexpr std::uint64_t truncate_right = 1 << 14;
constexpr std::uint64_t device_ioctl_right = 1 << 15;
constexpr std::uint64_t abstract_socket_scope = 1 << 0;
constexpr std::uint64_t signal_scope = 1 << 1;

struct Ruleset {
  std::uint64_t files = 0;
  std::uint64_t ports = 0;
  std::uint64_t scopes = 0;
};

std::uint64_t file_rights(long version) {
  return LANDLOCK_ACCESS_FS_WRITE_FILE |
         (version >= Landlock::guards_truncation ? truncate_right : 0) |
         (version >= 5 ? device_ioctl_right : 0);
}

std::uint64_t folder_rights(long version) {
  return file_rights(version) | LANDLOCK_ACCESS_FS_REMOVE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE |
         LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_SOCK |
         LANDLOCK_ACCESS_FS_MAKE_FIFO | LANDLOCK_ACCESS_FS_MAKE_SYM |
         (version >= 2 ? LANDLOCK_ACCESS_FS_REFER : 0);
}

}  // namespace

long Landlock::version() {
  return std::max(syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION),
                  0L);
}

Landlock::Landlock(bool network) {
  if (version_ == 0) return;
  Ruleset handled{.files = folder_rights(version_) | LANDLOCK_ACCESS_FS_MAKE_CHAR |
                           LANDLOCK_ACCESS_FS_MAKE_BLOCK};
  if (version_ >= guards_signals) {
    handled.scopes = signal_scope | (network ? 0 : abstract_socket_scope);
  }
  rules_ =
      UniqueFd(static_cast<int>(syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0)));
  if (!rules_) throw std::system_error(errno, std::generic_category(), "cannot contain the target");
}

void Landlock::allow(const std::filesystem::path& path) {
  const UniqueFd file(open(path.c_str(), O_PATH | O_CLOEXEC));
  if (!rules_ || !file) return;
  const landlock_path_beneath_attr rule{
      std::filesystem::is_directory(path) ? folder_rights(version_) : file_rights(version_),
      file.get()};
  // Landlock leaves pipes and the like alone anyway.
  if (syscall(SYS_landlock_add_rule, rules_.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0) != 0 &&
      errno != EBADFD) {
    throw std::system_error(errno, std::generic_category(), "cannot open up " + path.native());
  }
}

bool Landlock::enter() const {
  return !rules_ || syscall(SYS_landlock_restrict_self, rules_.get(), 0) == 0;
}

}  // namespace braid
