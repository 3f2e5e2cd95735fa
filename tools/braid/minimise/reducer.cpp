#include "minimise/reducer.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include <braid/base/messages.hpp>

namespace braid::minimise {
namespace {

// Blocks up to this size are tried at every offset, once the input is small enough to afford it.
constexpr std::size_t longest_sliding_block = 16;
constexpr std::size_t affordable_size = 1024;
// A record is taken to be a few alternating runs: its header's bytes, and its filled payload.
constexpr int most_runs_in_record = 6;
// How far a count may stand before the bytes that it counts.
constexpr std::size_t count_reach = 8;

// Subtracts from the little-endian number, or fails if it is too small.
bool subtract(auto first, const auto& last, std::size_t amount) {
  for (; first != last; ++first) {
    const std::size_t borrow = *first < (amount & 0xff) ? 1 : 0;
    *first = static_cast<std::uint8_t>(*first - amount);
    amount = (amount >> 8) + borrow;
  }
  return amount == 0;
}

}  // namespace

Reducer::Reducer(Bytes input, std::vector<std::uint64_t> slots, Test test, Progress progress)
    : best_(std::move(input)),
      slots_(std::move(slots)),
      argument_bytes_(std::reduce(slots_.begin(), slots_.end())),
      test_(std::move(test)),
      progress_(std::move(progress)) {}

// The cheap passes come first, and the costly ones wait until those find nothing.
void Reducer::reduce() {
  for (std::uint64_t before = changes_ + 1; before != changes_;) {
    before = changes_;
    cut_tail();
    fill(0, best_.size());
    for (std::size_t begin = 0; const std::uint64_t slot : slots_) {
      shorten_argument(begin, std::min(begin + slot, best_.size()));
      begin += slot;
    }
    remove_records();
    for (std::size_t size = std::bit_floor(best_.size()); size > 0; size /= 2) {
      remove_blocks(size, size);
    }
    if (changes_ == before) shorten_counted_runs();
    if (changes_ != before || essential_bytes() > affordable_size) continue;
    for (std::size_t size = longest_sliding_block; size > 1; --size) remove_blocks(size, 1);
  }
}

void Reducer::reduce_messages() {
  has_messages_ = true;
  if (Bytes tidy = messages::join(messages::split(best_)); tidy != best_) {
    adopt(std::move(tidy), "dropping");
  }
  for (std::uint64_t before = changes_ + 1; before != changes_;) {
    before = changes_;
    drop_messages();
    for (std::size_t index = 0; index < messages::extents(best_).size(); ++index) {
      reduce_message(index);
    }
    if (changes_ == before) merge_messages();
  }
}

std::size_t Reducer::essential_bytes() const {
  std::size_t count = 0;
  for (const messages::Extent part :
       has_messages_ ? messages::extents(best_) : std::vector{messages::Extent{0, best_.size()}}) {
    for (std::size_t position = part.offset; position < part.end(); ++position) {
      if (!is_filler(position)) ++count;
    }
  }
  return count;
}

// Each message may be needed only because of its neighbour, so pairs are tried at every place.
void Reducer::drop_messages() {
  std::vector<Bytes> sequence = messages::split(best_);
  for (std::size_t count = std::bit_floor(sequence.size()); count > 0; count /= 2) {
    for (std::size_t begin = 0; begin + count <= sequence.size() && count < sequence.size();) {
      std::vector<Bytes> rest = sequence;
      const auto first = rest.begin() + static_cast<std::ptrdiff_t>(begin);
      rest.erase(first, first + static_cast<std::ptrdiff_t>(count));
      if (adopt(messages::join(rest), "dropping")) {
        sequence = std::move(rest);
      } else {
        begin += count > 2 ? count : 1;
      }
    }
  }
}

// A request that was split by chance is whole again. Lines stay apart, which is easier to read.
void Reducer::merge_messages() {
  std::vector<Bytes> sequence = messages::split(best_);
  for (std::size_t index = sequence.size(); index-- > 1;) {
    if (text_of(sequence[index - 1]).ends_with('\n')) continue;
    std::vector<Bytes> merged = sequence;
    std::ranges::copy(merged[index], std::back_inserter(merged[index - 1]));
    merged.erase(merged.begin() + static_cast<std::ptrdiff_t>(index));
    if (adopt(messages::join(merged), "merging")) sequence = std::move(merged);
  }
}

void Reducer::reduce_message(std::size_t index) {
  std::vector<Bytes> sequence = messages::split(best_);
  std::string_view pass;
  const auto test = [&](ByteView message) {
    sequence[index].assign(message.begin(), message.end());
    return adopt(messages::join(sequence), pass);
  };
  Reducer(sequence[index], {}, test, [&](std::string_view name) { pass = name; }).reduce();
}

void Reducer::cut_tail() {
  for (std::size_t size = std::bit_floor(best_.size()); size > 0; size /= 2) {
    if (size <= best_.size()) adopt(without(best_.size() - size, best_.size()), "cutting");
  }
}

// Replaces bytes with filler by bisection, so that each byte that matters is found in a few tests.
void Reducer::fill(std::size_t begin, std::size_t end) {
  while (begin < end && is_filler(begin)) ++begin;
  if (begin == end) return;
  Bytes candidate = best_;
  for (std::size_t position = begin; position < end; ++position) {
    candidate[position] = filler(position);
  }
  if (adopt(std::move(candidate), "filling") || end - begin == 1) return;
  const std::size_t middle = begin + (end - begin) / 2;
  fill(begin, middle);
  fill(middle, end);
}

void Reducer::remove_blocks(std::size_t size, std::size_t step) {
  for (std::size_t begin = 0; begin + size <= best_.size();) {
    // If the bytes repeat, removing this block gives the candidate that has just failed.
    const bool repeats =
        begin >= step && std::ranges::equal(ByteView(best_).subspan(begin - step, step),
                                            ByteView(best_).subspan(begin + size - step, step));
    if (repeats || !adopt(without(begin, begin + size), "removing")) begin += step;
  }
}

void Reducer::remove_records() {
  for (std::size_t begin = 0; begin < best_.size();) {
    bool removed = false;
    std::size_t end = begin;
    for (int runs = 0; runs < most_runs_in_record && end < best_.size() && !removed; ++runs) {
      end = end_of_run(end);
      removed = adopt(without(begin, end), "removing");
    }
    if (!removed) begin = end_of_run(begin);
  }
}

// Removes bytes from one slot, and pads it so that the rest stays in place.
void Reducer::shorten_argument(std::size_t begin, std::size_t end) {
  for (std::size_t size = std::bit_floor(end); size > 0; size /= 2) {
    for (std::size_t at = begin; at + size <= end && !is_filler(at);) {
      Bytes candidate = without(at, at + size);
      candidate.insert(candidate.begin() + static_cast<std::ptrdiff_t>(end - size), size,
                       filler(at));
      if (!adopt(std::move(candidate), "removing")) at += size;
    }
  }
}

void Reducer::shorten_counted_runs() {
  for (std::size_t run = 0; run < best_.size();) {
    std::size_t length = end_of_run(run) - run;
    for (std::size_t amount = is_filler(run) ? length : 0; amount > 0;) {
      const bool shortened = shorten_with_count(run, amount);
      if (shortened) length -= amount;
      amount = std::min(length, shortened ? amount : amount / 2);
    }
    run += length;
  }
}

// Removes bytes from a run of filler, and as much from a number before it.
bool Reducer::shorten_with_count(std::size_t run, std::size_t amount) {
  for (std::size_t distance = 1; distance <= std::min(run, count_reach); ++distance) {
    for (const std::size_t width : {1U, 2U, 4U}) {
      for (const bool big_endian : {false, true}) {
        if (width > distance) continue;
        Bytes candidate = without(run, run + amount);
        const std::span count = std::span(candidate).subspan(run - distance, width);
        const bool fits = big_endian ? subtract(count.rbegin(), count.rend(), amount)
                                     : subtract(count.begin(), count.end(), amount);
        if (fits && adopt(std::move(candidate), "shortening")) return true;
      }
    }
  }
  return false;
}

// A zero byte ends an argument. Elsewhere '0' does less harm: it is text, a digit and no
// terminator.
std::uint8_t Reducer::filler(std::size_t position) const {
  return position < argument_bytes_ ? '\0' : '0';
}

bool Reducer::is_filler(std::size_t position) const { return best_[position] == filler(position); }

// A run is a stretch of bytes that are all filler, or all not.
std::size_t Reducer::end_of_run(std::size_t position) const {
  const bool filled = is_filler(position);
  while (position < best_.size() && is_filler(position) == filled) ++position;
  return position;
}

Bytes Reducer::without(std::size_t begin, std::size_t end) const {
  Bytes rest = best_;
  rest.erase(rest.begin() + static_cast<std::ptrdiff_t>(begin),
             rest.begin() + static_cast<std::ptrdiff_t>(end));
  return rest;
}

bool Reducer::adopt(Bytes candidate, std::string_view pass) {
  const std::uint64_t hash = content_hash(candidate);
  if (failed_.contains(hash)) return false;
  progress_(pass);
  if (!test_(candidate)) {
    failed_.insert(hash);
    return false;
  }
  best_ = std::move(candidate);
  ++changes_;
  return true;
}

}  // namespace braid::minimise
