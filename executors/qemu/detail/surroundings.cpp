#include <braid/executors/qemu/detail/surroundings.hpp>

#include <filesystem>

#include <braid/base/text.hpp>

namespace braid::detail {
namespace {

namespace fs = std::filesystem;

// The paths in the arguments and in --env that lead out of the working directory. They may also be
// parts of a word.
std::vector<std::string> named_paths(const Target& target) {
  std::vector<std::string> words(target.command.begin() + 1, target.command.end());
  for (const std::string& assignment : target.environment) {
    if (!assignment.starts_with("PATH=")) words.push_back(assignment);
  }
  std::vector<std::string> paths;
  for (const std::string& word : words) {
    for (const std::string& part : split(word, "=:")) {
      if (!part.starts_with('/') && !part.starts_with("../")) continue;
      paths.push_back(fs::absolute(fs::path(target.cwd) / part).lexically_normal());
    }
  }
  return paths;
}

}  // namespace

Sysroot sysroot_for(const Target& target, const std::string& program) {
  Sysroot root = Sysroot::at(target.sysroot);
  std::error_code ignored;
  const bool holds_program = root.inside(program).has_value();
  if (root.folder.empty() || !(holds_program || fs::is_directory(root.folder + "/etc", ignored))) {
    root.shared = {"/"};
    return root;
  }

  std::vector<std::string> shared = {fs::canonical(target.cwd.empty() ? "." : target.cwd, ignored)};
  if (!holds_program) shared.push_back(fs::path(program).parent_path());
  for (const std::string& library : target.preloads)
    shared.push_back(fs::absolute(library).lexically_normal());
  for (const std::string& path : named_paths(target)) {
    if (fs::exists(path, ignored) && !fs::exists(root.resolve(path, true).value_or(""), ignored)) {
      shared.push_back(path);
    }
  }
  std::erase_if(shared, [](const std::string& path) { return path.size() <= 1; });
  root.shared = std::move(shared);
  return root;
}

}  // namespace braid::detail
