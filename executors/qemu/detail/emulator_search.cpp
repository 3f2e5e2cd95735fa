#include <braid/executors/qemu/detail/emulator_search.hpp>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/files.hpp>
#include <braid/base/process/child_process.hpp>
#include <braid/base/text.hpp>

// Defined when a fuzzer is linked, by cmake/package/EmulatorFolder.cmake.
extern "C" [[gnu::weak]] const char* const braid_emulator_folder;

namespace braid::detail {
namespace {

namespace fs = std::filesystem;

constexpr const char* folder_variable = "BRAID_EMULATOR_DIR";

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool is_executable(const fs::path& path) { return access(path.c_str(), X_OK) == 0; }

std::vector<fs::path> own_folders() {
  std::error_code ignored;
  std::vector<fs::path> folders = {fs::read_symlink("/proc/self/exe", ignored).parent_path()};
  if (&braid_emulator_folder != nullptr) folders.emplace_back(braid_emulator_folder);
  return folders;
}

std::vector<fs::path> usual_folders() {
  std::vector<fs::path> folders = own_folders();
  for (const std::string& folder : split(variable("PATH"), ":")) folders.emplace_back(folder);
  return folders;
}

// What `emulator --version` would print is looked for in the file, which is quicker than asking.
bool speaks_our_protocol(const fs::path& emulator) try {
  constexpr std::size_t largest_emulator = 1 << 30;
  return text_of(read_file(emulator, largest_emulator)).find(BRAID_EMULATOR_STAMP) !=
         std::string_view::npos;
} catch (const std::system_error& error) {
  throw UsageError(error.what());
}

std::optional<fs::path> search(const std::vector<fs::path>& folders, const std::string& name) {
  for (const fs::path& folder : folders) {
    const fs::path path = folder / name;
    if (is_executable(path) && speaks_our_protocol(path)) return fs::absolute(path);
  }
  return std::nullopt;
}

// Only a build's folder has the script (cmake/Qemu.cmake). An installation has none.
void build_if_possible(const std::string& name) {
  for (const fs::path& folder : own_folders()) {
    const fs::path builder = folder / "braid-build-emulator";
    if (!is_executable(builder)) continue;
    fmt::print(stderr, "building {}, which is needed for the first time; this takes minutes\n",
               name);
    const auto shell = ChildProcess::shell(
        {.text = R"(exec "$1" "$2" </dev/null >&2)", .arguments = {builder, name}});
    if (shell) shell->wait();
    return;
  }
}

}  // namespace

std::string find_emulator(std::string_view cpu) {
  const std::string name = fmt::format("braid-qemu-{}", cpu);
  const std::string chosen = variable(folder_variable);
  const auto folders = chosen.empty() ? usual_folders() : std::vector<fs::path>{chosen};

  if (const auto found = search(folders, name)) return *found;
  if (chosen.empty()) build_if_possible(name);
  if (const auto found = search(folders, name)) return *found;

  std::string problem = fmt::format("the emulator {} is neither in {} nor on PATH", name,
                                    quoted(folders.front().native()));
  const auto unfit = std::ranges::find_if(
      folders, [&](const fs::path& each) { return is_executable(each / name); });
  if (unfit != folders.end()) {
    problem = fmt::format("the emulator {} belongs to another version of Braid",
                          quoted((*unfit / name).native()));
  } else if (!chosen.empty()) {
    problem = fmt::format("the emulator {} is not in {}", name, quoted(chosen));
  }
  throw UsageError(
      fmt::format("{}; set {} to the folder that has this fuzzer's, or build it with: cmake "
                  "--build build --target {}",
                  problem, folder_variable, name));
}

}  // namespace braid::detail
