#include <braid/cluster/detail/backlog.hpp>

#include <utility>

#include <braid/framework/store/entry_name.hpp>

namespace braid::detail::cluster {
namespace {

namespace fs = std::filesystem;

// Whether the file came from the cluster. One from a local peer that is called "cluster" has a
// source number as well.
bool is_import(const framework::EntryName& name) { return name.peer == "cluster" && !name.source; }

}  // namespace

Backlog::Backlog(fs::path folder, Mark mark) : folder_(std::move(folder)), mark_(std::move(mark)) {
  std::error_code missing;
  const auto done = framework::EntryName::parse(mark_.last_done);
  if (done && fs::exists(folder_ / mark_.last_done, missing)) next_ = done->number + 1;
}

// Listing a large folder is costly. Its time stamp is coarse, so one change may hide another.
bool Backlog::may_have_changed() {
  constexpr std::chrono::seconds coarsest_stamp{2};
  std::error_code missing;
  const fs::file_time_type modified = fs::last_write_time(folder_, missing);
  if (std::exchange(modified_, modified) != modified) settled_at_ = Clock::now() + coarsest_stamp;
  if (settled_at_ == Clock::time_point{}) return false;
  if (Clock::now() > settled_at_) settled_at_ = {};
  return true;
}

Backlog::Listing Backlog::list_new() const {
  Listing found;
  std::error_code error;
  for (fs::directory_iterator each(folder_, error); !error && each != fs::directory_iterator();
       each.increment(error)) {
    const auto name = framework::EntryName::parse(each->path().filename().native());
    if (!name || name->number < next_) continue;
    const bool is_ours = name->number < mark_.refill_below || !is_import(*name);
    found.emplace(name->number, File{each->path(), is_ours && !name->is_placeholder});
  }
  return found;
}

void Backlog::scan() {
  if (!may_have_changed()) return;
  Listing found = list_new();
  if (found.empty()) return;
  const std::uint64_t end = found.rbegin()->first + 1;
  if (found.size() < end - next_) {
    // A listing can show a file that appeared while it was made, and miss an earlier one.
    const Listing again = list_new();
    found.insert(again.begin(), again.lower_bound(end));
  }
  for (auto& [number, file] : found) files_.push_back(std::move(file));
  next_ = end;
}

void Backlog::start_over() {
  *this = Backlog(folder_, {.last_done = "", .refill_below = ~std::uint64_t{0}});
  scan();
  mark_.refill_below = next_;
}

void Backlog::finish_first() {
  mark_.last_done = files_.front().path.filename();
  files_.pop_front();
}

}  // namespace braid::detail::cluster
