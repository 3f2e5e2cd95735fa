#include <braid/stages/peers.hpp>

#include <algorithm>
#include <charconv>
#include <map>
#include <system_error>
#include <vector>

#include <fmt/core.h>

#include <braid/framework/error.hpp>
#include <braid/framework/files.hpp>
#include <braid/framework/text.hpp>
#include <braid/stages/field.hpp>

namespace braid {
namespace {

namespace fs = std::filesystem;

constexpr Field next_number{0, sizeof(std::uint32_t), std::endian::native};

// A peer may change or remove anything at any time, so these two take a failure for emptiness.

std::vector<fs::path> visible_entries(const fs::path& folder) {
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator each(folder, error); !error && each != fs::directory_iterator();
       each.increment(error)) {
    if (!each->path().filename().native().starts_with('.')) paths.push_back(each->path());
  }
  return paths;
}

Bytes contents_of(const fs::path& file, std::size_t max_size) try {
  return fs::is_regular_file(file) ? read_file(file, max_size) : Bytes{};
} catch (const std::system_error&) {
  return {};
}

std::map<std::uint32_t, fs::path> numbered_from(std::uint32_t first, const fs::path& queue) {
  constexpr std::string_view prefix = "id:";
  std::map<std::uint32_t, fs::path> files;
  for (const fs::path& file : visible_entries(queue)) {
    const std::string name = file.filename();
    const char* end = name.data() + name.size();
    std::uint32_t number = 0;
    if (name.starts_with(prefix) &&
        std::from_chars(name.data() + prefix.size(), end, number).ec == std::errc{} &&
        number >= first) {
      files.emplace(number, file);
    }
  }
  return files;
}

bool same_folder(const fs::path& one, const fs::path& other) {
  std::error_code missing;
  return fs::equivalent(one, other, missing);
}

}  // namespace

Peers::Peers(fs::path directory, fs::path own, std::size_t max_size)
    : directory_(std::move(directory)), own_(std::move(own)), max_size_(max_size) {
  try {
    fs::create_directories(directory_);
    fs::create_directories(own_ / ".synced");
    const auto is_own = [this](const fs::path& entry) { return same_folder(entry, own_); };
    if (std::ranges::none_of(visible_entries(directory_), is_own)) {
      const fs::path target = fs::canonical(own_);
      fs::create_directory_symlink(target, directory_ / target.filename());
    }
  } catch (const fs::filesystem_error& error) {
    throw UsageError(
        fmt::format("cannot join the sync directory {}: {}; give -o a folder of its own inside it",
                    quoted(directory_.native()), error.code().message()));
  }
}

void Peers::fetch(const Import& import) const {
  std::vector<fs::path> peers = visible_entries(directory_);
  std::ranges::sort(peers);
  for (const fs::path& peer : peers) {
    if (!same_folder(peer, own_)) fetch_from(peer, import);
  }
}

void Peers::fetch_from(const fs::path& peer, const Import& import) const {
  const std::string name = peer.filename();
  const fs::path bookmark = own_ / ".synced" / name;
  Bytes mark = contents_of(bookmark, next_number.size);
  mark.resize(next_number.size);

  const auto files =
      numbered_from(static_cast<std::uint32_t>(next_number.read(mark)), peer / "queue");
  for (const auto& [number, file] : files) {
    const Bytes input = contents_of(file, max_size_);
    // AFL++ creates a file before it writes it, so the newest may only be empty for now.
    if (input.empty() && number == files.rbegin()->first) break;
    if (!input.empty()) import(input, fmt::format("sync:{},src:{:06}", name, number));
    next_number.write(mark, number + 1);
  }
  if (!files.empty()) write_file(bookmark, mark);
}

}  // namespace braid
