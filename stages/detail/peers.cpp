#include <braid/stages/detail/peers.hpp>

#include <algorithm>
#include <system_error>
#include <vector>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>
#include <braid/framework/team/team.hpp>

namespace braid {
namespace {

namespace fs = std::filesystem;

// A peer may change or remove anything at any time, so an unreadable folder counts as empty.
std::vector<fs::path> visible_entries(const fs::path& folder) {
  std::vector<fs::path> paths;
  std::error_code error;
  for (fs::directory_iterator each(folder, error); !error && each != fs::directory_iterator();
       each.increment(error)) {
    if (!each->path().filename().native().starts_with('.')) paths.push_back(each->path());
  }
  return paths;
}

bool same_queue(const fs::path& instance, const fs::path& other) {
  std::error_code missing;
  return fs::equivalent(instance / "queue", other / "queue", missing);
}

}  // namespace

Peers::Peers(const Settings& settings)
    : settings_(settings), own_(framework::Team(settings).folder(framework::Team::first)) {
  const fs::path directory = settings.sync;
  try {
    fs::create_directories(directory);
    fs::create_directories(own_ / "queue");
    const auto is_own = [this](const fs::path& entry) { return same_queue(entry, own_); };
    if (std::ranges::any_of(visible_entries(directory), is_own)) return;
    // A link to the whole of our directory would be a cycle if the sync directory is within it.
    const fs::path stand_in = directory / fs::canonical(own_).filename();
    fs::create_directory(stand_in);
    fs::create_directory_symlink(fs::relative(own_ / "queue", stand_in), stand_in / "queue");
  } catch (const fs::filesystem_error& error) {
    throw UsageError(
        fmt::format("cannot join the sync directory {}: {}; give -o a folder of its own inside it",
                    quoted(directory.native()), error.code().message()));
  }
}

bool Peers::is_ours(const fs::path& instance) const {
  const framework::Team team(settings_);
  const auto member = team.member_called(instance.filename().native());
  return same_queue(instance, own_) ||
         (member && *member <= team.size() && same_queue(instance, team.folder(*member)));
}

void Peers::fetch(const Import& import) {
  for (const fs::path& peer : visible_entries(settings_.sync)) {
    const std::string name = peer.filename();
    std::error_code missing;
    if (!queues_.contains(name) && fs::exists(peer / "queue", missing) && !is_ours(peer)) {
      queues_.try_emplace(name, peer, name, own_, settings_.target.max_len);
    }
  }
  for (auto& [name, queue] : queues_) {
    queue.look();
    try {
      while (const auto find = queue.next()) import(find->input, find->provenance);
    } catch (const Stopped&) {
      queue.save_bookmark();
      throw;
    }
    queue.save_bookmark();
  }
}

}  // namespace braid
