#include <braid/solvers/fuzzy/metadata.hpp>

#include <algorithm>
#include <ranges>

#include <braid/solvers/fuzzy/analysis.hpp>

namespace braid::solvers::detail {

void Metadata::catch_up() {
  ranges_.forget();
  if (generation_ != path_.generation()) {
    generation_ = path_.generation();
    learnt_ = 0;
    ranges_.clear();
    conflicts_.clear();
    bounds_.clear();
    conflicts_by_byte_.clear();
    wide_conflicts_.clear();
  }
  while (learnt_ < path_.constraints().size()) learn(path_.constraints()[learnt_++]);
  ranges_.forget();
}

bool Metadata::gives_ranges(Expr condition) const {
  if (!use_ranges_ || !as_published_) return use_ranges_;
  const std::optional<RangeConstraint> range = as_range_constraint(condition);
  return range && as_input_group(range->term);
}

void Metadata::learn(Expr constraint) {
  const std::vector<std::uint32_t>* bytes = path_.bytes_if_narrow(constraint);
  if (as_published_) {
    if (gives_ranges(constraint)) ranges_.assume(constraint);
  } else if (use_ranges_ && (absorb(constraint, bytes) || merge_bound(constraint))) {
    return;
  }
  const auto index = static_cast<std::uint32_t>(conflicts_.size());
  conflicts_.push_back({constraint, bytes});
  if (bytes == nullptr) return wide_conflicts_.push_back(index);
  for (const std::uint32_t byte : *bytes) conflicts_by_byte_[byte].push_back(index);
}

// Narrows the ranges. Returns whether a candidate that keeps to them, and to the constraints kept
// so far, is sure to satisfy this one.
bool Metadata::absorb(Expr constraint, const std::vector<std::uint32_t>* bytes) {
  if (ranges_.of(constraint).is_single()) return true;
  bool absorbed = false;
  if (bytes != nullptr) {
    auto free = *bytes | std::views::filter([&](auto byte) { return !is_uniquely_defined(byte); });
    absorbed = free.empty() ||
               (std::next(free.begin()) == free.end() && tabulate(constraint, free.front()));
  }
  ranges_.assume(constraint);
  return absorbed;
}

// A loop adds a bound on the same term in each iteration. Such bounds are merged into one conflict
// while one interval expresses them exactly. Returns false if the constraint was not merged.
bool Metadata::merge_bound(Expr constraint) {
  const auto range = as_range_constraint(constraint);
  if (!range) return false;
  if (const Bound* earlier = bounds_.find(range->term.id())) {
    const auto both = earlier->allowed.intersect(range->allowed);
    if (both && earlier->allowed.covers(*both) && range->allowed.covers(*both)) {
      conflicts_[earlier->conflict].constraint = RangeConstraint{range->term, *both}.condition();
      bounds_[range->term.id()].allowed = *both;
      return true;
    }
  }
  bounds_[range->term.id()] = {conflicts_.size(), range->allowed};
  return false;
}

// Each constraint is compiled anew, which is quadratic on a path whose constraints build on one
// another. So there is a limit, beyond which they are kept as conflicts.
bool Metadata::tabulate(Expr constraint, std::uint32_t byte) {
  constexpr std::uint64_t most_terms = 1 << 22;
  if (program_.terms_walked() > most_terms) return false;
  program_.start(seed_, {&byte, 1});
  const auto result = program_.compile(constraint);
  if (!result) return false;

  const auto values = ranges_.values_of(byte).values();
  ByteSet allowed;
  for (std::size_t first = 0; first < values.size(); first += batch_size) {
    const auto lanes =
        static_cast<unsigned>(std::min<std::size_t>(batch_size, values.size() - first));
    for (unsigned lane = 0; lane < lanes; ++lane) program_.cell(0, lane) = values[first + lane];
    program_.run(0, program_.size(), lanes);
    for (LaneMask rest = program_.true_lanes(*result, lanes); rest != 0; rest &= rest - 1) {
      allowed.insert(values[first + trailing_zeros(rest)]);
    }
  }
  ranges_.assume(path_.pool().input(byte), allowed);
  return true;
}

std::vector<Conflict*> Metadata::conflicts_with(std::span<const std::uint32_t> bytes) {
  std::vector<Conflict*> found;
  seen_.clear();
  for (const std::uint32_t byte : bytes) {
    if (!conflicts_by_byte_.contains(byte)) continue;
    for (const std::uint32_t index : conflicts_by_byte_.at(byte)) {
      if (seen_.insert(index)) found.push_back(&conflicts_[index]);
    }
  }
  if (std::ranges::any_of(bytes, [&](auto byte) { return path_.is_in_wide_constraint(byte); })) {
    for (const std::uint32_t index : wide_conflicts_) found.push_back(&conflicts_[index]);
  }
  return found;
}

}  // namespace braid::solvers::detail
