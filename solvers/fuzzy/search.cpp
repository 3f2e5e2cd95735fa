#include <braid/solvers/fuzzy/search.hpp>

#include <algorithm>

namespace braid::solvers {
namespace {

// Writing one byte of a candidate takes about as long as this many evaluations in a batch.
constexpr std::uint64_t write_cost = 32;
// Applying one operator outside a batch takes about as long as this many.
constexpr std::uint64_t scalar_cost = 128;

}  // namespace

Search::Search(Expr goal, std::span<const std::uint32_t> bytes, Analysis analysis, Ranges& ranges,
               detail::Workspace& workspace)
    : goal_(goal),
      bytes_(bytes),
      analysis_(std::move(analysis)),
      ranges_(ranges),
      checker_(workspace.checker),
      random_(workspace.random),
      tables_(workspace.tables),
      candidate_(workspace.candidate),
      as_published_(workspace.as_published) {
  const auto first_column = [&](const InputGroup& group) {
    std::size_t first = bytes.size();
    for (const InputGroup::Member member : group.members) {
      const std::uint32_t* column = checker_.program().column_of(member.byte);
      if (column != nullptr) first = std::min<std::size_t>(first, *column);
    }
    return first;
  };
  auto& groups = analysis_.groups;
  std::erase_if(groups, [&](const auto& group) { return first_column(group) == bytes.size(); });
  std::ranges::sort(groups, {}, [&](const InputGroup& group) {
    return std::pair{first_column(group), group.expr.id()};
  });
}

std::uint8_t Search::get(std::uint32_t byte) {
  const std::uint32_t* column = checker_.program().column_of(byte);
  if (column == nullptr) return checker_.base().byte(byte);
  return static_cast<std::uint8_t>(checker_.program().cell(*column, lane_));
}

Value Search::get(const InputGroup& group) {
  Value value = 0;
  for (const auto [byte, shift] : group.members) value |= Value{get(byte)} << shift;
  return value;
}

Value Search::evaluate(Expr e) {
  if (!writes_evaluated_) candidate_.assign(checker_.problem().base);
  for (const Write write :
       std::span{writes_}.subspan(writes_evaluated_.value_or(candidate_start_))) {
    candidate_.set(bytes_[write.column], get(bytes_[write.column]));
  }
  writes_evaluated_ = writes_.size();
  const std::uint64_t before = candidate_.steps();
  const Value value = candidate_.value(e);
  charge((candidate_.steps() - before) * scalar_cost);
  return value;
}

void Search::set(std::uint32_t byte, std::uint8_t value) {
  const std::uint32_t* column = checker_.program().column_of(byte);
  if (column == nullptr) return;
  std::uint64_t& cell = checker_.program().cell(*column, lane_);
  if (cell == value) return;
  cell = value;
  writes_.push_back({*column, lane_});
}

void Search::set(const InputGroup& group, Value value) {
  for (const auto [byte, shift] : group.members) {
    set(byte, static_cast<std::uint8_t>(value >> shift));
  }
}

void Search::submit() {
  writes_evaluated_.reset();
  const auto own = std::span{writes_}.subspan(candidate_start_);
  charge((own.size() + 1) * write_cost);
  const bool is_allowed = std::ranges::all_of(own, [&](Write write) {
    const auto value = static_cast<std::uint8_t>(checker_.program().cell(write.column, lane_));
    return allowed(bytes_[write.column]).contains(value);
  });
  if (!is_allowed || checker_.solution()) return undo_writes(candidate_start_);
  candidate_start_ = writes_.size();
  if (++lane_ == detail::batch_size) flush();
}

void Search::flush() {
  if (lane_ > 0) {
    const detail::LaneMask alive = checker_.check_goal(lane_);
    for (unsigned lane = 0; watcher_ && lane < lane_; ++lane) watcher_({checker_.program(), lane});
    if (alive != 0) checker_.check_path(alive, lane_);
  }
  undo_writes(0);
  candidate_start_ = 0;
  lane_ = 0;
}

void Search::undo_writes(std::size_t from) {
  for (const auto [column, lane] : std::span{writes_}.subspan(from)) {
    checker_.program().cell(column, lane) = checker_.base().byte(bytes_[column]);
  }
  writes_.resize(from);
  writes_evaluated_.reset();
}

void Search::declare_exhausted() {
  flush();
  exhausted_ = true;
}

void Search::watch(const std::function<void()>& propose_all, Watcher watcher) {
  flush();
  watcher_ = std::move(watcher);
  propose_all();
  flush();
  watcher_ = nullptr;
}

}  // namespace braid::solvers
