// The inputs being worked on, each with the data that parts keep for it.
//
// Durable entries mirror `queue/` and are never removed. Transient ones live only here, and the
// oldest makes way when there are too many. Inputs and data do not move as the corpus grows.
#pragma once

#include <deque>
#include <span>
#include <unordered_set>
#include <vector>

#include <braid/framework/entry.hpp>

namespace braid {

template <class Input, class Data>
class Corpus {
 public:
  static constexpr std::size_t max_transient_entries = 4096;
  static constexpr std::size_t max_transient_bytes = 64 << 20;

  [[nodiscard]] std::size_t size() const { return infos_.size(); }
  [[nodiscard]] bool empty() const { return infos_.empty(); }
  [[nodiscard]] std::span<const EntryInfo> infos() const { return infos_; }
  [[nodiscard]] const Input& input(EntryId id) const { return contents_[id].input; }
  [[nodiscard]] Data& data(EntryId id) { return contents_[id].data; }

  // Whether `queue/` has, or had before it was trimmed, an input with this hash.
  [[nodiscard]] bool has_stored(std::uint64_t hash) const { return stored_.contains(hash); }

  // Adds the entry and gives it its id. The entry `in_use` is never evicted for it.
  const EntryInfo& add(Input input, EntryInfo info, EntryId in_use) {
    info.id = static_cast<EntryId>(size());
    if (info.transient()) {
      if (transient_full(info.size)) info.id = evict_transient(in_use);
      transient_.push_back(info.id);
      transient_bytes_ += info.size;
    } else {
      stored_.insert(info.hash);
    }
    if (info.id == size()) {
      infos_.emplace_back();
      contents_.emplace_back();
    }
    contents_[info.id] = {std::move(input), Data{}};
    return infos_[info.id] = info;
  }

  void replace(EntryId id, Input input, std::size_t size, std::uint64_t hash) {
    EntryInfo& info = infos_[id];
    if (info.transient()) {
      transient_bytes_ = transient_bytes_ - info.size + size;
    } else {
      stored_.insert(hash);
    }
    contents_[id].input = std::move(input);
    info.size = size;
    info.hash = hash;
  }

  void count_turn(EntryId id) { ++infos_[id].turns; }

 private:
  struct Contents {
    Input input;
    Data data;
  };

  [[nodiscard]] bool transient_full(std::size_t incoming) const {
    if (transient_.size() < 2) return false;  // A lone entry may be the one in use.
    return transient_.size() >= max_transient_entries ||
           transient_bytes_ + incoming > max_transient_bytes;
  }

  EntryId evict_transient(EntryId in_use) {
    if (transient_.front() == in_use) std::swap(transient_[0], transient_[1]);
    const EntryId oldest = transient_.front();
    transient_.pop_front();
    transient_bytes_ -= infos_[oldest].size;
    return oldest;
  }

  std::vector<EntryInfo> infos_;
  std::deque<Contents> contents_;
  std::unordered_set<std::uint64_t> stored_;
  std::deque<EntryId> transient_;  // Oldest first.
  std::size_t transient_bytes_ = 0;
};

}  // namespace braid
