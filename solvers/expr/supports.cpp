#include <braid/solvers/expr/supports.hpp>

#include <algorithm>
#include <string>

#include <braid/solvers/expr/traverse.hpp>

namespace braid::solvers::detail {
namespace {

constexpr std::uint8_t checkpoint_spacing = 32;

}  // namespace

std::span<const std::uint32_t> Supports::of(Expr e) {
  if (const std::vector<std::uint32_t>* narrow = if_narrow(e)) return *narrow;
  Support& support = wide_[e.id()];
  if (!support) support = collect(e, true);
  return *support;
}

const std::vector<std::uint32_t>* Supports::if_narrow(Expr e) {
  if (const auto known = known_.find(e.id()); known != known_.end()) return known->second.get();
  place_checkpoints(e);
  return known_.emplace(e.id(), collect(e, false)).first->second.get();
}

void Supports::place_checkpoints(Expr root) {
  heights_.resize(root.pool().size());
  const auto measure = [&](Expr e) {
    if (e.is(Op::input) && e.byte() >= input_size_) {
      throw QueryError("it reads byte " + std::to_string(e.byte()) + ", but the seed has " +
                       std::to_string(input_size_) +
                       " bytes; give the input that the query was made from");
    }
    std::uint8_t height = 0;
    for (unsigned i = 0; i < e.arity(); ++i) height = std::max(height, heights_[e[i].id()]);
    heights_[e.id()] = ++height;
    if (height <= checkpoint_spacing) return;
    known_.emplace(e.id(), collect(e, false));
    heights_[e.id()] = 1;
  };
  bottom_up(root, [&](Expr e) { return heights_[e.id()] != 0; }, measure);
}

Supports::Support Supports::collect(Expr root, bool even_if_wide) {
  bytes_.clear();
  Support largest;
  bool is_wide = false;
  top_down(root, seen_, [&](Expr e) {
    if (e.is(Op::input)) bytes_.insert(e.byte());
    if (heights_[e.id()] > 1 || e.arity() == 0) return true;
    const Support& checkpoint = known_.at(e.id());
    if (!checkpoint) {
      is_wide = true;
      return even_if_wide;
    }
    for (const std::uint32_t byte : *checkpoint) bytes_.insert(byte);
    if (!largest || checkpoint->size() > largest->size()) largest = checkpoint;
    return false;
  });
  terms_walked_ += seen_.keys().size();

  std::vector<std::uint32_t> bytes = bytes_.keys();
  if (!even_if_wide && (is_wide || bytes.size() > widest_narrow)) return nullptr;
  if (largest && largest->size() == bytes.size()) return largest;
  std::ranges::sort(bytes);
  return std::make_shared<const std::vector<std::uint32_t>>(std::move(bytes));
}

}  // namespace braid::solvers::detail
