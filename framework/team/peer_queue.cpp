#include <braid/framework/team/peer_queue.hpp>

#include <algorithm>
#include <bit>
#include <system_error>

#include <fmt/core.h>

#include <braid/base/files.hpp>
#include <braid/base/whole_file.hpp>

namespace braid::framework {
namespace {

namespace fs = std::filesystem;

using Bookmark = std::array<std::uint8_t, sizeof(std::uint32_t)>;

// Time stamps are coarse, so a folder that changed this recently may change again unnoticed.
constexpr std::chrono::seconds settling_time{2};

Bytes contents_of(const fs::path& file, std::size_t max_size) try {
  return fs::is_regular_file(file) ? read_file(file, max_size) : Bytes{};
} catch (const std::system_error&) {
  return {};
}

}  // namespace

PeerQueue::PeerQueue(const fs::path& peer, std::string name, fs::path own, std::size_t max_size)
    : queue_(peer / "queue"),
      name_(std::move(name)),
      own_(std::move(own)),
      max_size_(max_size),
      saved_(bookmark_of(own_, name_)),
      bookmark_(saved_),
      unread_(saved_) {}

std::uint32_t PeerQueue::bookmark_of(const fs::path& reader, const std::string& name) {
  Bookmark bookmark{};
  const Bytes stored = contents_of(reader / ".synced" / name, bookmark.size());
  if (stored.size() == bookmark.size()) std::ranges::copy(stored, bookmark.begin());
  return std::bit_cast<std::uint32_t>(bookmark);
}

void PeerQueue::look() {
  std::error_code error;
  const fs::file_time_type changed = fs::last_write_time(queue_, error);
  if (error || changed == listed_as_of_) return;
  const bool settled = fs::file_time_type::clock::now() - changed > settling_time;
  listed_as_of_ = settled ? std::optional(changed) : std::nullopt;

  const std::uint32_t end = list_below(EntryName::largest_number + 1);
  // A listing may show one new file and miss the one before it.
  if (fs::last_write_time(queue_, error) != changed) list_below(end);
  // The peer has started afresh or been minimised, or the bookmark is damaged.
  if (end > 0 && end < unread_) {
    bookmark_ = unread_ = 0;
    list_below(end);
  }
}

std::uint32_t PeerQueue::list_below(std::uint32_t limit) {
  std::uint32_t end = 0;
  std::error_code error;
  for (fs::directory_iterator each(queue_, error); !error && each != fs::directory_iterator();
       each.increment(error)) {
    const std::string file_name = each->path().filename();
    const auto name = EntryName::parse(file_name);
    if (!name || name->number >= limit) continue;
    end = std::max(end, name->number + 1);
    if (name->number >= unread_ && !name->is_placeholder) waiting_[name->number] = file_name;
  }
  return end;
}

void PeerQueue::expect(const std::string& file_name) {
  const auto name = EntryName::parse(file_name);
  if (name && name->number >= unread_) waiting_[name->number] = file_name;
}

std::optional<Import> PeerQueue::next(const std::function<bool(const EntryName&)>& wanted) {
  for (bookmark_ = unread_; !waiting_.empty(); bookmark_ = unread_) {
    const std::string& file_name = waiting_.begin()->second;
    const EntryName name = EntryName::parse(file_name).value_or(EntryName{});
    const bool is_wanted = !wanted || wanted(name);
    Bytes input = is_wanted ? contents_of(queue_ / file_name, max_size_) : Bytes{};
    // AFL++ creates a file before it writes it, so the newest may only be empty for now.
    if (is_wanted && input.empty() && waiting_.size() == 1) break;
    waiting_.erase(waiting_.begin());
    unread_ = name.number + 1;
    if (input.empty()) continue;
    return Import{std::move(input), fmt::format("sync:{},src:{:06}", name_, name.number),
                  name.is_seed};
  }
  return std::nullopt;
}

void PeerQueue::save_bookmark() {
  if (bookmark_ == saved_) return;
  std::error_code error;
  fs::create_directory(own_ / ".synced", error);
  if (error) fail_to_write(own_ / ".synced", error.value());
  replace_file(own_, fs::path(".synced") / name_, std::bit_cast<Bookmark>(bookmark_));
  saved_ = bookmark_;
}

}  // namespace braid::framework
