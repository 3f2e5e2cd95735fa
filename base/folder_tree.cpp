#include <braid/base/folder_tree.hpp>

#include <dirent.h>
#include <sys/stat.h>

#include <memory>

#include <braid/base/files.hpp>

namespace braid {
namespace {

constexpr int folder_flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;

// Returns false if the name is a folder that has to be emptied first.
bool remove_if_simple(int parent, const std::string& name) {
  if (unlinkat(parent, name.c_str(), 0) == 0 || errno != EISDIR) return true;
  return unlinkat(parent, name.c_str(), AT_REMOVEDIR) == 0 || errno != ENOTEMPTY;
}

}  // namespace

std::vector<std::string> names_in(const std::string& folder, int parent) {
  std::vector<std::string> names;
  const int fd = openat(parent, folder.c_str(), folder_flags);
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(fd < 0 ? nullptr : fdopendir(fd), closedir);
  while (const dirent* entry = listing ? readdir(listing.get()) : nullptr) {
    const std::string_view name = entry->d_name;
    if (name != "." && name != "..") names.emplace_back(name);
  }
  return names;
}

// It holds one descriptor and does not recurse, so no depth can exhaust either.
void remove_tree(const std::string& path) {
  struct Level {
    std::string name;
    std::vector<std::string> left;
  };
  std::vector<Level> levels;
  UniqueFd here(AT_FDCWD);
  const auto remove_or_enter = [&](std::string name) {
    if (remove_if_simple(here.get(), name)) return;
    fchmodat(here.get(), name.c_str(), S_IRWXU, 0);
    UniqueFd inner(openat(here.get(), name.c_str(), folder_flags));
    if (!inner) return;
    here = std::move(inner);
    levels.push_back({std::move(name), names_in(".", here.get())});
  };

  for (remove_or_enter(path); !levels.empty();) {
    if (std::vector<std::string>& left = levels.back().left; !left.empty()) {
      std::string name = std::move(left.back());
      left.pop_back();
      remove_or_enter(std::move(name));
      continue;
    }
    here = UniqueFd(levels.size() > 1 ? openat(here.get(), "..", folder_flags) : AT_FDCWD);
    unlinkat(here.get(), levels.back().name.c_str(), AT_REMOVEDIR);
    levels.pop_back();
  }
}

}  // namespace braid
