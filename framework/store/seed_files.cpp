#include <braid/framework/store/seed_files.hpp>

#include <algorithm>
#include <map>

#include <braid/base/random.hpp>

namespace braid::framework {
namespace {

namespace fs = std::filesystem;

// A folder called queue is not enough: a corpus may have one too.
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

Bytes padded(Bytes seed, const Settings& settings) {
  seed.resize(std::min(std::max(seed.size(), settings.min_len), settings.target.max_len));
  return seed;
}

Bytes default_seed(const Settings& settings) {
  constexpr std::uint64_t size = 16;
  return padded(Bytes(settings.target.argument_bytes() + size), settings);
}

std::vector<Bytes> substitutes_for(const Bytes& seed, const Settings& settings) {
  std::vector<Bytes> inputs;
  const auto add = [&](Bytes input) {
    input = padded(std::move(input), settings);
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
