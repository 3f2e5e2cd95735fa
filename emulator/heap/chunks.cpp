#include <braid/emulator/heap/chunks.hpp>

#include <bit>

namespace braid::runtime::heap {
namespace {

// A chunk is used again once this much has been freed after it.
constexpr std::uint64_t quarantine = 4 << 20;

// The step to which a size is rounded up. It gives four size classes for each power of two.
std::uint64_t step_for(std::uint64_t size) {
  return std::max<std::uint64_t>(std::bit_floor(size) / 4, 16);
}

}  // namespace

Chunks::Queue& Chunks::queue_for(std::uint64_t rounded_size) {
  const std::uint64_t step = step_for(rounded_size);
  return state_.queues.at(4 * std::bit_width(step) + rounded_size / step);
}

Chunk* Chunks::take(std::uint64_t size) {
  if (size > range_.size()) return nullptr;
  const std::uint64_t step = step_for(size);
  size = (size + step - 1) / step * step;
  const bool has_room = size <= range_.end - state_.top;
  if (Queue& queue = queue_for(size); queue.first != 0) {
    const Chunk& oldest = chunks_[queue.first - 1];
    if (!has_room || state_.bytes_freed - oldest.freed_before >= quarantine) {
      queue.first = oldest.next_free;
      return &(edit(oldest) = {oldest.start, oldest.end});
    }
  }
  if (!has_room) return nullptr;
  state_.top += size;
  return &chunks_.emplace_back(Chunk{state_.top - size, state_.top});
}

void Chunks::give_back(const Chunk& chunk, Origin origin) {
  Chunk& freed = edit(chunk);
  freed.is_free = true;
  freed.freed = origin;
  freed.freed_before = state_.bytes_freed += chunk.end - chunk.start;

  Queue& queue = queue_for(chunk.end - chunk.start);
  const auto position = static_cast<std::uint32_t>(&chunk - chunks_.data() + 1);
  (queue.first == 0 ? queue.first : edit(chunks_[queue.last - 1]).next_free) = position;
  queue.last = position;
}

Chunk& Chunks::edit(const Chunk& chunk) {
  const auto index = static_cast<std::size_t>(&chunk - chunks_.data());
  if (index < count_at_snapshot_ && !is_saved_[index]) {
    is_saved_[index] = true;
    saved_.emplace_back(index, chunk);
  }
  return chunks_[index];
}

std::span<const Chunk> Chunks::around(Address address) const {
  if (!range_.contains(address)) return {};
  const auto holder = std::ranges::upper_bound(chunks_, address, {}, &Chunk::end);
  return {holder == chunks_.begin() ? holder : holder - 1,
          std::ranges::next(holder, 2, chunks_.end())};
}

void Chunks::take_snapshot() {
  at_snapshot_ = state_;
  count_at_snapshot_ = chunks_.size();
  is_saved_.resize(chunks_.size());
}

void Chunks::restore() {
  state_ = at_snapshot_;
  chunks_.resize(count_at_snapshot_);
  for (const auto& [index, chunk] : saved_) {
    chunks_[index] = chunk;
    is_saved_[index] = false;
  }
  saved_.clear();
}

}  // namespace braid::runtime::heap
