#include <braid/executors/qemu/detail/emulator_search.hpp>

#include <cstdlib>
#include <filesystem>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/files.hpp>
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

std::vector<fs::path> usual_folders() {
  std::error_code ignored;
  std::vector<fs::path> folders = {fs::read_symlink("/proc/self/exe", ignored).parent_path()};
  if (&braid_emulator_folder != nullptr) folders.emplace_back(braid_emulator_folder);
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

}  // namespace

std::string find_emulator(std::string_view cpu) {
  const std::string name = fmt::format("braid-qemu-{}", cpu);
  const std::string chosen = variable(folder_variable);
  const auto folders = chosen.empty() ? usual_folders() : std::vector<fs::path>{chosen};

  std::string unfit;
  for (const fs::path& folder : folders) {
    const fs::path path = folder / name;
    if (access(path.c_str(), X_OK) != 0) continue;
    if (speaks_our_protocol(path)) return fs::absolute(path);
    if (unfit.empty()) unfit = path;
  }

  std::string problem = fmt::format("the emulator {} is neither in {} nor on PATH", name,
                                    quoted(folders.front().native()));
  if (!unfit.empty()) {
    problem = fmt::format("the emulator {} belongs to another version of Braid", quoted(unfit));
  } else if (!chosen.empty()) {
    problem = fmt::format("the emulator {} is not in {}", name, quoted(chosen));
  }
  throw UsageError(
      fmt::format("{}; set {} to the folder that has this fuzzer's, or build it with: cmake "
                  "--build build --target {}",
                  problem, folder_variable, name));
}

}  // namespace braid::detail
