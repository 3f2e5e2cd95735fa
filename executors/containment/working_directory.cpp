#include <braid/executors/containment/working_directory.hpp>

#include <fstream>

#include <braid/base/folder_tree.hpp>
#include <braid/base/path_text.hpp>

namespace braid::executor_support {
namespace {

namespace fs = std::filesystem;

// These are made again in each run, and count towards its quota.
constexpr std::size_t most_links = 4096;
constexpr std::uintmax_t largest_copy = 64 << 20;

void make_stand_in(const fs::path& place, const fs::path& real,
                   const std::vector<std::string>& names) {
  fs::remove(place);
  fs::create_directory(place);
  for (const std::string& name : names) fs::create_symlink(real / name, place / name);
}

void make_copy(const fs::path& place, const fs::path& real, WorkingDirectory::Change change) {
  using enum WorkingDirectory::Change;
  if (change == name || !fs::is_regular_file(real)) return;
  if (change == contents && fs::file_size(real) > largest_copy) return;
  fs::remove(place);
  if (change == all_contents) return std::ofstream(place).close();
  fs::copy_file(real, place);
}

}  // namespace

WorkingDirectory::WorkingDirectory(const fs::path& real, const Scratch& scratch,
                                   std::vector<std::string> own)
    : real_(fs::canonical(real)), overlay_(scratch.overlay()), own_(std::move(own)), path_(real_) {
  if (is_under_any(real_.native(), own_)) return;
  // The folders above it are made likewise, for "..".
  for (fs::path above; const fs::path& part : real_) {
    above /= part;
    path_ = overlay_ / above.relative_path();
    make_stand_in(path_, above, names_in(above));
  }
}

fs::path WorkingDirectory::original_of(const fs::path& link) const {
  if (!is_under(link.native(), overlay_.native())) return {};
  const fs::path named = link.native().substr(overlay_.native().size());
  if (fs::read_symlink(link) != named) return {};
  const std::string real = fs::weakly_canonical(named);
  const bool may_copy =
      is_under(real, real_.native()) && !is_under_any(real, own_) && !belongs_to_kernel(real);
  return may_copy ? named : fs::path();
}

void WorkingDirectory::prepare_for(Change change, const fs::path& path) const try {
  if (!is_under(path.native(), overlay_.native())) return;
  fs::path place = "/";
  for (std::string rest = path; !rest.empty();) {
    const std::string part = next_part(rest);
    if (part.empty() || part == ".") continue;
    place = part == ".." ? place.parent_path() : place / part;
    if (!fs::is_symlink(place)) continue;
    const fs::path real = original_of(place);
    if (real.empty()) return;
    if (rest.find_first_not_of('/') == std::string::npos) return make_copy(place, real, change);
    const std::vector<std::string> names = names_in(real);
    if (!fs::is_directory(real) || names.size() > most_links) return;
    make_stand_in(place, real, names);
  }
} catch (const fs::filesystem_error&) {
  return;  // The call then fails as the kernel sees fit.
}

}  // namespace braid::executor_support
