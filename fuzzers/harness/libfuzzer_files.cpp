#include <braid/fuzzers/harness/libfuzzer_files.hpp>

#include <utility>

#include <boost/uuid/detail/sha1.hpp>
#include <fmt/core.h>

#include <braid/base/files.hpp>
#include <braid/base/text.hpp>
#include <braid/framework/settings.hpp>
#include <braid/framework/store/entry_name.hpp>
#include <braid/framework/store/seed_files.hpp>

namespace braid::detail {
namespace {

namespace fs = std::filesystem;

std::string sha1_of(ByteView bytes) {
  boost::uuids::detail::sha1 hash;
  hash.process_bytes(bytes.data(), bytes.size());
  boost::uuids::detail::sha1::digest_type digest{};
  hash.get_digest(digest);
  std::string text;
  for (const auto part : digest) text += fmt::format("{:0{}x}", part, 2 * sizeof part);
  return text;
}

// The numbered files in every instance's folder of this name.
std::vector<fs::path> results_in(const fs::path& output, std::string_view folder) {
  std::vector<fs::path> results;
  std::error_code absent;
  if (!fs::exists(output, absent)) return results;
  for (const InputFile& file : list_input_files(output)) {
    if (file.path.parent_path().filename() == folder &&
        framework::EntryName::parse(file.path.filename().native())) {
      results.push_back(file.path);
    }
  }
  return results;
}

}  // namespace

bool gather_seeds(const std::vector<std::string>& sources, std::uint64_t max_len,
                  const fs::path& folder) {
  bool any = false;
  for (std::size_t index = 0; index < sources.size(); ++index) {
    const fs::path place = sources.size() == 1 ? folder : folder / std::to_string(index + 1);
    for (const InputFile& seed : framework::list_seed_files(sources[index])) {
      std::error_code gone;
      const std::uintmax_t size = fs::file_size(seed.path, gone);
      if (gone || size == 0) continue;
      const fs::path copy = place / seed.name;
      fs::create_directories(copy.parent_path());
      if (size <= max_len || size > Target::largest_max_len) {
        fs::create_symlink(fs::absolute(seed.path), copy);
      } else {
        Bytes input = read_file(seed.path, Target::largest_max_len);
        input.resize(max_len);
        write_file(copy, input);
      }
      any = true;
    }
  }
  return any;
}

void export_corpus(const fs::path& output, const fs::path& corpus) {
  for (const fs::path& entry : results_in(output, "queue")) {
    if (framework::EntryName::parse(entry.filename().native())
            .value_or(framework::EntryName{})
            .is_seed)
      continue;
    const Bytes input = read_file(entry, Target::largest_max_len);
    write_file(corpus / sha1_of(input), input);
  }
}

Artifacts export_findings(const fs::path& output, ArtifactNames names) {
  Artifacts artifacts;
  for (const auto& [folder, usual_kind] : {std::pair{"crashes", "crash"},
                                           {"oom", "oom"},
                                           {"hangs", "timeout"},
                                           {"flaky", "flaky"},
                                           {"spool", "unconfirmed"}}) {
    for (const fs::path& finding : results_in(output, folder)) {
      const Bytes input = read_file(finding, Target::largest_max_len);
      const bool is_crash = folder == std::string_view("crashes");
      const std::string name = finding.filename();
      const bool is_leak = is_crash && framework::field_of(name, "sig") == "00" &&
                           framework::field_of(name, "kind") == "sanitizer";
      std::string copy = std::exchange(names.exact_path, {});
      if (copy.empty()) {
        copy = fmt::format("{}{}-{}", names.prefix, is_leak ? "leak" : usual_kind, sha1_of(input));
      }
      fs::create_directories(fs::absolute(copy).parent_path());
      write_file(copy, input);
      // Scripts look for these words.
      fmt::print(stderr, "Test unit written to {}\n", printable(copy));
      if (is_crash) artifacts.crashes.push_back(copy);
      artifacts.any_flaky |= folder == std::string_view("flaky");
    }
  }
  return artifacts;
}

}  // namespace braid::detail
