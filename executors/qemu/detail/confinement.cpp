#include <braid/executors/qemu/detail/confinement.hpp>

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include <fmt/core.h>

#include <braid/framework/error.hpp>

namespace braid::detail {
namespace {

constexpr std::uint64_t truncate_right = 1 << 14;  // Newer than Debian 12's headers.
constexpr std::uint64_t device_rights =
    LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK;

std::uint64_t file_rights(long version) {
  return LANDLOCK_ACCESS_FS_WRITE_FILE | (version >= 3 ? truncate_right : 0);
}

std::uint64_t folder_rights(long version) {
  return file_rights(version) | LANDLOCK_ACCESS_FS_REMOVE_DIR | LANDLOCK_ACCESS_FS_REMOVE_FILE |
         LANDLOCK_ACCESS_FS_MAKE_DIR | LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_SOCK |
         LANDLOCK_ACCESS_FS_MAKE_FIFO | LANDLOCK_ACCESS_FS_MAKE_SYM |
         (version >= 2 ? LANDLOCK_ACCESS_FS_REFER : 0);
}

[[noreturn]] void fail() {
  throw UsageError(fmt::format(
      "a fuzzed argument can name any file, and this kernel cannot confine the target's writes "
      "(Landlock: {}); use Linux 5.13 or later with Landlock on, or accept the risk with "
      "--no-containment",
      std::generic_category().message(errno)));
}

}  // namespace

Confinement::Confinement(const Scratch& scratch) {
  const long version =
      syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
  if (version < 0) fail();
  const std::uint64_t handled = folder_rights(version) | device_rights;
  rules_ =
      UniqueFd(static_cast<int>(syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0)));
  if (!rules_) fail();
  allow(scratch.root(), folder_rights(version));
  allow(scratch.input(), file_rights(version));
  allow("/dev/null", file_rights(version));
}

bool Confinement::enter() const {
  return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
         syscall(SYS_landlock_restrict_self, rules_.get(), 0) == 0;
}

void Confinement::allow(const std::filesystem::path& path, std::uint64_t rights) {
  const UniqueFd file(open(path.c_str(), O_PATH | O_CLOEXEC));
  const landlock_path_beneath_attr rule{rights, file.get()};
  if (syscall(SYS_landlock_add_rule, rules_.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0) != 0)
    fail();
}

}  // namespace braid::detail
