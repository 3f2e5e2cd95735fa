#include "install/out_of_reach.hpp"

#include <fcntl.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <future>
#include <optional>
#include <system_error>

namespace braid::test {
namespace {

namespace fs = std::filesystem;

class Ruleset {
 public:
  Ruleset() {
    // Moving a file between folders is forbidden unless it is allowed.
    const landlock_ruleset_attr handled{file_rights | LANDLOCK_ACCESS_FS_REFER};
    fd_ = checked(syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0));
  }
  ~Ruleset() { close(fd_); }
  Ruleset(const Ruleset&) = delete;
  Ruleset& operator=(const Ruleset&) = delete;

  // Rules only allow, so a folder that leads to a hidden one is allowed entry by entry.
  void allow(const fs::path& path, const Paths& except) const {
    if (std::ranges::count(except, path) > 0) return;
    const auto inside = [&](const fs::path& hidden) {
      return std::ranges::mismatch(path, hidden).in1 == path.end();
    };
    if (std::ranges::any_of(except, inside)) {
      for (const auto& entry : fs::directory_iterator(path)) allow(entry, except);
      return;
    }
    const int fd = open(path.c_str(), O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0) return;
    const landlock_path_beneath_attr rule{file_rights | LANDLOCK_ACCESS_FS_REFER, fd};
    syscall(SYS_landlock_add_rule, fd_, LANDLOCK_RULE_PATH_BENEATH, &rule, 0);
    close(fd);
  }

  void bind_this_thread() const {
    checked(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0));
    checked(syscall(SYS_landlock_restrict_self, fd_, 0));
  }

 private:
  static constexpr std::uint64_t file_rights =
      LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE;

  static int checked(long result) {
    if (result >= 0) return static_cast<int>(result);
    throw std::system_error(errno, std::generic_category(), "Landlock, as of Linux 5.19");
  }

  int fd_;
};

}  // namespace

Finished run_without(const Paths& hidden, const Paths& shown, const Words& words) {
  Paths real;
  for (const fs::path& path : hidden) real.push_back(fs::weakly_canonical(path));

  const auto start = [&](std::optional<Command>& command) {
    const Ruleset rules;
    rules.allow("/", real);
    for (const fs::path& path : shown) rules.allow(path, {});
    rules.bind_this_thread();
    command.emplace(words);
  };
  std::optional<Command> command;
  std::async(std::launch::async, start, std::ref(command)).get();
  return command->wait();
}

}  // namespace braid::test
