#include <braid/solvers/fuzzy/checker.hpp>

#include <algorithm>

namespace braid::solvers::detail {
namespace {

// Near misses that fail on the same constraint are alike, so each constraint keeps only a few.
constexpr unsigned near_misses_per_check = 8;

// A constraint that rejects candidates after more instructions than this is moved to the front.
constexpr std::size_t promotion_threshold = 64;

}  // namespace

bool Checker::start(const Problem& problem, std::span<const std::uint32_t> bytes) {
  problem_ = &problem;
  bytes_ = bytes;
  listed_ = false;
  checks_.clear();
  solution_.reset();
  near_misses_.clear();
  all_refuted_ = true;
  program_.start(base_, bytes);
  return compile_goal();
}

bool Checker::compile_goal() {
  program_.rewind();
  compiled_ = 0;
  goal_slots_.clear();
  const auto compile = [&](Expr goal) {
    const auto slot = program_.compile(goal);
    if (slot) goal_slots_.push_back(*slot);
    return slot.has_value();
  };
  const bool fits = compile(problem_->goal) && std::ranges::all_of(problem_->achieved, compile);
  goal_end_ = program_.size();
  charge(goal_end_ * compilation_cost);
  return fits;
}

void Checker::list_checks() {
  listed_ = true;
  closed_ = 0;
  if (problem_->ignore_path) return;
  const auto is_settled = [&](std::uint32_t byte) {
    return program_.column_of(byte) != nullptr || metadata_.is_uniquely_defined(byte);
  };
  outstanding_.clear();
  for (const Expr condition : problem_->outstanding) outstanding_.insert(condition.id());
  for (Conflict* conflict : metadata_.conflicts_with(bytes_)) {
    if (outstanding_.contains(conflict->constraint.id())) continue;
    const bool closed =
        conflict->bytes != nullptr && std::ranges::all_of(*conflict->bytes, is_settled);
    checks_.push_back({conflict, closed});
    if (closed) ++closed_;
  }
  charge(checks_.size() * compilation_cost);
  // Closed checks come first, and within each kind the one that most recently rejected a candidate.
  std::ranges::sort(checks_, {}, [](const Check& check) {
    return std::tuple{!check.closed, ~check.conflict->last_rejection, check.conflict};
  });
}

void Checker::run(std::size_t begin, std::size_t end, unsigned lanes) {
  program_.run(begin, end, lanes);
  charge((end - begin + 1) * std::max(lanes, 2 * Block::size));
}

LaneMask Checker::check_goal(unsigned lanes) {
  run(0, goal_end_, lanes);
  LaneMask alive = first_lanes(lanes);
  for (const Slot slot : goal_slots_) alive &= program_.true_lanes(slot, lanes);
  return alive;
}

// Checks are compiled when a candidate first gets as far as them.
LaneMask Checker::run_check(std::size_t index, unsigned lanes) {
  Check& check = checks_[index];
  const std::size_t begin = index == 0 ? goal_end_ : checks_[index - 1].code_end;
  if (index >= compiled_) {
    const auto slot = program_.compile(check.conflict->constraint);
    check.code_end = program_.size();
    charge((check.code_end - begin) * compilation_cost);
    if (!slot) {  // Too large to check: nothing passes, and nothing is refuted.
      all_refuted_ = false;
      return 0;
    }
    check.slot = *slot;
    compiled_ = index + 1;
  }
  run(begin, check.code_end, lanes);
  return program_.true_lanes(check.slot, lanes);
}

void Checker::check_path(LaneMask alive, unsigned lanes) {
  if (!listed_) list_checks();
  for (std::size_t index = 0; index < checks_.size(); ++index) {
    if (index == closed_) all_refuted_ = false;
    const LaneMask rejected = alive & ~run_check(index, lanes);
    if (rejected == 0) continue;
    keep_near_misses(checks_[index], rejected);
    alive &= ~rejected;
    if (alive == 0) return promote(index);
  }
  all_refuted_ = false;
  solution_ = assignment_in(trailing_zeros(alive));
}

void Checker::keep_near_misses(Check& check, LaneMask lanes) {
  metadata_.note_rejection(*check.conflict);
  for (; lanes != 0 && check.near_misses < near_misses_per_check; lanes &= lanes - 1) {
    // Candidates that fail a closed check cannot be repaired, so they get only half the sample.
    if (near_misses_.size() >= (check.closed ? batch_size / 2 : batch_size)) return;
    Assignment assignment = assignment_in(trailing_zeros(lanes));
    if (std::ranges::count(near_misses_, assignment) > 0) continue;
    near_misses_.push_back(std::move(assignment));
    ++check.near_misses;
  }
}

void Checker::promote(std::size_t index) {
  const std::size_t front = index < closed_ ? 0 : closed_;
  if (index == front || checks_[index].promoted ||
      checks_[index - 1].code_end - checks_[front].code_end < promotion_threshold) {
    return;
  }
  checks_[index].promoted = true;
  std::rotate(&checks_[front], &checks_[index], &checks_[index] + 1);
  compile_goal();
}

Assignment Checker::assignment_in(unsigned lane) {
  Assignment assignment;
  for (const ByteValue earlier : problem_->base) {
    if (program_.column_of(earlier.byte) == nullptr) assignment.push_back(earlier);
  }
  for (std::uint32_t column = 0; column < bytes_.size(); ++column) {
    const auto value = static_cast<std::uint8_t>(program_.cell(column, lane));
    if (value != path_.seed().byte(bytes_[column])) assignment.push_back({bytes_[column], value});
  }
  return assignment;
}

std::vector<NearMiss> Checker::rank_near_misses() {
  const auto lanes = static_cast<unsigned>(near_misses_.size());
  std::vector<NearMiss> ranked;
  if (lanes == 0) return ranked;
  for (unsigned lane = 0; lane < lanes; ++lane) {
    for (std::uint32_t column = 0; column < bytes_.size(); ++column) {
      program_.cell(column, lane) = path_.seed().byte(bytes_[column]);
    }
    for (const auto [byte, value] : near_misses_[lane]) {
      if (const auto* column = program_.column_of(byte)) program_.cell(*column, lane) = value;
    }
    ranked.push_back({std::move(near_misses_[lane]), {}});
  }
  near_misses_.clear();

  run(0, goal_end_, lanes);
  for (std::size_t index = 0; index < checks_.size(); ++index) {
    for (LaneMask rest = first_lanes(lanes) & ~run_check(index, lanes); rest != 0;
         rest &= rest - 1) {
      NearMiss& miss = ranked[trailing_zeros(rest)];
      miss.violated.push_back(checks_[index].conflict->constraint);
      miss.repairable = miss.repairable && !checks_[index].closed;
    }
  }
  std::ranges::sort(ranked, {}, [](const NearMiss& miss) {
    return std::tuple{!miss.repairable, miss.violated.size(), miss.assignment.size()};
  });
  return ranked;
}

}  // namespace braid::solvers::detail
