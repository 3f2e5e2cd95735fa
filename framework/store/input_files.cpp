#include <braid/framework/store/input_files.hpp>

#include <algorithm>
#include <map>
#include <system_error>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/files.hpp>
#include <braid/base/shell_text.hpp>
#include <braid/base/text.hpp>
#include <braid/framework/store/entry_name.hpp>

namespace braid {

namespace fs = std::filesystem;

Bytes InputFile::read(std::size_t max_size) const {
  if (!contents) return read_file(path, max_size);
  if (contents->size() > max_size) throw std::system_error(EFBIG, std::generic_category(), name);
  return *contents;
}

std::vector<InputFile> list_input_files(const fs::path& source) try {
  if (fs::is_regular_file(source)) return {{source, source.filename()}};

  std::vector<InputFile> files;
  // Links to folders are not followed, so a cycle cannot trap the walk.
  fs::recursive_directory_iterator walk(source);
  for (; walk != fs::recursive_directory_iterator(); ++walk) {
    std::error_code broken_link;
    const std::string name = walk->path().filename();
    if (const auto stored = framework::EntryName::parse(name); stored && stored->is_placeholder)
      continue;
    if (name.starts_with('.')) {
      walk.disable_recursion_pending();
    } else if (walk->is_regular_file(broken_link)) {
      files.push_back({walk->path(), walk->path().lexically_relative(source)});
    }
  }
  std::ranges::sort(files, {}, &InputFile::name);
  return files;
} catch (const fs::filesystem_error& error) {
  throw UsageError(
      fmt::format("cannot read the inputs in {}: {}; give -i a readable file or folder",
                  quoted(source.native()), error.code().message()));
}

std::string usual_extension(const std::vector<InputFile>& files) {
  constexpr std::size_t longest_extension = 12;
  std::map<std::string, std::size_t> counts;
  for (const InputFile& file : files) {
    // In a queue, only the seeds' names keep their extensions.
    const auto stored = framework::EntryName::parse(file.path.filename().native());
    if (stored && !stored->is_seed) continue;
    std::string extension = file.path.extension();
    extension.erase(0, 1);
    ++counts[extension.size() <= longest_extension && consists_of(extension, "") ? extension : ""];
  }
  const auto most = std::ranges::max_element(counts, {}, [](auto& each) { return each.second; });
  return most == counts.end() ? "" : most->first;
}

}  // namespace braid
