#include <braid/framework/store/seed_files.hpp>

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/random.hpp>
#include <braid/base/text.hpp>
#include <braid/framework/store/stored_target.hpp>

namespace braid::framework {
namespace {

namespace fs = std::filesystem;

// Whether this is a fuzzer's output directory. A queue/ alone is not enough, since a corpus may
// have one too.
bool is_instance(const fs::path& folder) {
  std::error_code absent;
  const auto has = [&](const char* name) { return fs::exists(folder / name, absent); };
  return has("queue") &&
         (has("fuzzer_stats") || has("plot_data") || (has("crashes") && has("hangs")));
}

}  // namespace

std::vector<InputFile> list_seed_files(const fs::path& source) {
  std::map<fs::path, bool> instances;
  std::vector<InputFile> files = list_input_files(source);
  std::erase_if(files, [&](const InputFile& file) {
    // The innermost instance decides, since one may hold the others of its -j campaign.
    bool beside_a_queue = false;
    fs::path folder = source;
    for (const fs::path& step : fs::path(file.name)) {
      const auto [known, is_new] = instances.try_emplace(folder);
      if (is_new) known->second = is_instance(folder);
      if (known->second) beside_a_queue = step != "queue";
      folder /= step;
    }
    return beside_a_queue;
  });
  return files;
}

std::vector<InputFile> list_seeds(const Settings& settings) {
  if (settings.seeds.empty() || settings.seeds == "-") return {};
  std::vector<InputFile> seeds = list_seed_files(settings.seeds);
  for (const InputFile& seed : seeds) {
    std::error_code absent;
    if (!fs::equivalent(seed.path, settings.target.file, absent)) continue;
    throw UsageError(
        fmt::format("the seed {} is also where each input is written; copy it elsewhere for -i",
                    quoted(seed.path.native())));
  }
  return seeds;
}

void check_start_without_seeds(const Settings& settings, const OutputDirectory& output) {
  if (settings.seeds.empty() || !output.files(Folder::queue).empty()) return;
  if (settings.seeds == "-") {
    throw UsageError(fmt::format("-i - resumes a campaign, but {} holds none; give -i some seeds",
                                 quoted(output.root().native())));
  }
  throw UsageError(fmt::format("there are no seeds in {}; put a file there, or leave out -i",
                               quoted(settings.seeds)));
}

std::string input_extension(std::vector<InputFile> seeds, const OutputDirectory& output,
                            const fs::path& first_instance) {
  if (seeds.empty()) {
    if (const auto stored = StoredTarget::in_folder(first_instance))
      return stored->target.extension;
    for (const auto& [number, file] : output.files(Folder::queue)) seeds.push_back({file, {}});
  }
  return usual_extension(seeds);
}

Bytes default_seed(const Settings& settings) {
  constexpr std::uint64_t size = 16;
  Bytes seed(settings.target.argument_bytes() + size);
  settings.fit(seed);
  return seed;
}

std::vector<Bytes> substitutes_for(const Bytes& seed, const Settings& settings) {
  std::vector<Bytes> inputs;
  const auto add = [&](Bytes input) {
    settings.fit(input);
    if (input.empty() || input == seed || std::ranges::count(inputs, input) > 0) return;
    inputs.push_back(std::move(input));
  };
  for (const std::size_t share : {2U, 8U}) {
    add(Bytes(seed.begin(), seed.begin() + static_cast<std::ptrdiff_t>(seed.size() / share)));
  }
  Bytes plain = default_seed(settings);
  add(plain);
  std::ranges::fill(plain, 'a');
  add(plain);
  add({'\n'});
  std::ranges::generate(plain, [random = Random(1)]() mutable { return random.byte(); });
  add(plain);
  return inputs;
}

}  // namespace braid::framework
