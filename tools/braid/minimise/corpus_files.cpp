#include "minimise/corpus_files.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/files.hpp>
#include <braid/base/text.hpp>
#include <braid/framework/store/entry_name.hpp>

namespace braid::minimise {
namespace {

namespace fs = std::filesystem;

// If the file lies in a fuzzer's output directory, returns its folder there, such as "queue".
std::optional<std::string> place_in_instance(fs::path folder, const fs::path& name,
                                             std::map<fs::path, bool>& instances) {
  for (const fs::path& step : name) {
    const auto [known, is_new] = instances.try_emplace(folder);
    if (is_new) known->second = is_instance(folder);
    if (known->second) return step;
    folder /= step;
  }
  return std::nullopt;
}

bool is_afl_readme(const fs::path& file) {
  return file.filename() == "README.txt" && file.parent_path().filename() == "crashes";
}

}  // namespace

// A folder called queue is not enough: a corpus may have one too.
bool is_instance(const fs::path& folder) {
  std::error_code unreadable;
  const auto holds = [&](const char* name) { return fs::exists(folder / name, unreadable); };
  return holds("queue") &&
         std::ranges::any_of(std::array{"fuzzer_stats", "plot_data", "target.json"}, holds);
}

CorpusFiles::CorpusFiles(const fs::path& source, const std::set<std::string>& wanted) {
  std::map<fs::path, bool> instances;
  std::vector<InputFile> seeds;
  for (InputFile& file : list_input_files(source)) {
    const auto entry = framework::EntryName::parse(file.path.filename().native());
    if (is_afl_readme(file.path) || (entry && entry->is_placeholder)) continue;
    const auto place = place_in_instance(source, file.name, instances);
    // Of a fuzzer's entries, only the copies of seeds have an extension.
    if ((!place || place == "queue") && (!entry || entry->is_seed)) seeds.push_back(file);
    if (!place || wanted.contains(*place)) {
      inputs.push_back(std::move(file));
    } else if (place == "crashes" || place == "hangs" || place == "oom") {
      ++results_left;
    }
  }
  extension = usual_extension(seeds);
}

NewCorpus::NewCorpus(fs::path folder) : folder_(std::move(folder)) {
  std::error_code error;
  created_ = fs::create_directories(folder_, error);
  if (!error && access(folder_.c_str(), W_OK) != 0) error = {errno, std::generic_category()};
  if (!error && fs::is_empty(folder_, error)) return;
  throw UsageError(fmt::format(
      "{}; give -o a new or empty folder",
      error ? fmt::format("cannot write to {}: {}", quoted(folder_.native()), error.message())
            : quoted(folder_.native()) + " already holds files"));
}

NewCorpus::~NewCorpus() {
  if (complete_) return;
  std::error_code ignored;
  for (const fs::path& file : files_) fs::remove(file, ignored);
  if (created_) fs::remove(folder_, ignored);
}

void NewCorpus::add(const fs::path& name, ByteView contents) {
  constexpr std::size_t longest_stem = 200;
  constexpr std::size_t longest_extension = 32;
  fs::path file = folder_ / name;
  for (int copy = 2; fs::exists(fs::symlink_status(file)); ++copy) {
    file = folder_ / fmt::format("{}-{}{}", name.stem().native().substr(0, longest_stem), copy,
                                 name.extension().native().substr(0, longest_extension));
  }
  files_.push_back(file);
  write_file(file, contents);
}

}  // namespace braid::minimise
