#include <braid/stages/detail/grey/improved/improvements.hpp>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include <braid/stages/detail/grey/identify.hpp>
#include <braid/stages/detail/grey/improved/improved_search.hpp>
#include <braid/stages/detail/grey/improved/scouts.hpp>

namespace braid::grey {
namespace {

constexpr ByteInterval ascii{0, 0x7f};
// All the conditions on one byte of a slow seed would hold the campaign for minutes.
constexpr Work longest_byte = 2000 * work_per_millisecond;

// The back-off's verdicts for one byte, by the goal's hash.
using Verdicts = std::unordered_map<std::uint64_t, bool>;

// Wants the first condition for each goal that the back-off admits, asking once per goal and byte.
std::function<bool(Goal)> once_if_admitted(const Runner& runner, Verdicts& verdicts) {
  return [&runner, &verdicts, taken = std::unordered_set<std::uint64_t>()](Goal goal) mutable {
    const auto [verdict, is_new] = verdicts.try_emplace(goal.hash());
    if (is_new) verdict->second = runner.admit(goal);
    return verdict->second && taken.insert(goal.hash()).second;
  };
}

// A byte that has just been confined to a range is often an index into a jump table, which shows in
// no comparison. These runs are for coverage alone.
void spawn_again(const GreyConc& grey_conc, std::vector<Spawned>& executions, std::size_t offset,
                 const PathConstraint& path) {
  const std::optional<ByteInterval> interval = path.at(offset);
  if (!interval || interval == grey_conc.seed.constraint.at(offset)) return;
  spawn(executions, grey_conc.input, offset, spread(*interval, grey_conc.parameters.n_spawn),
        [&](const Bytes& changed) {
          grey_conc.adopt(grey_conc.runner.run(changed).child, changed, offset, path);
          return Trace{};
        });
}

}  // namespace

void Improvements::declare(Declarations& declarations) {
  declarations.add_part(Role::technique, "grey-scouts", scouts_);
  declarations.add_part(Role::technique, "grey-back-off", back_off_);
  declarations.add_part(Role::technique, "grey-ascii", ascii_);
  declarations.add_part(Role::technique, "grey-short-probes", short_probes_);
  declarations.add_part(Role::technique, "grey-respawn", respawn_);
  declarations.add_part(Role::technique, "grey-lines", lines_);
  declarations.add_part(Role::technique, "grey-strings", strings_);
  declarations.add_part(Role::technique, "grey-word-pairs", word_pairs_);
  declarations.add_part(Role::technique, "grey-bisection", bisection_);
  declarations.add_part(Role::technique, "grey-growth", growth_);
}

void Improvements::start(const Target& target) {
  max_size_ = target.max_len;
  const bool reads_file =
      !target.file.empty() || std::ranges::any_of(target.command, [](const std::string& word) {
        return word.find("@@") != std::string::npos;
      });
  text_bytes_ = reads_file ? target.argument_bytes() : max_size_;
}

void Improvements::run(GreyConc grey_conc, Cursor cursor, Trace own) const {
  grey_conc.variations = variations_at(cursor.offset);
  Verdicts verdicts;
  if (back_off_.enabled) {
    grey_conc.variations.wanted = once_if_admitted(grey_conc.runner, verdicts);
    const std::function<Work()>& cost = grey_conc.runner.cost;
    grey_conc.variations.may_go_on = [&cost, end = cost() + longest_byte] { return cost() < end; };
  }

  std::vector<Spawned> executions = {{grey_conc.input[cursor.offset], own}};
  if (scouts_.enabled) {
    // It is a copy, so that the goals which the scouts see are still wanted afterwards.
    const std::function<bool(Goal)> wanted = grey_conc.variations.wanted;
    if (!scout(grey_conc, cursor, executions) || identify(executions, 2, wanted).empty()) return;
  }
  const PathConstraint path = grey_conc.run(cursor, executions);
  if (respawn_.enabled) spawn_again(grey_conc, executions, cursor.offset, path);
}

Variations Improvements::variations_at(std::size_t offset) const {
  Variations variations{.short_probes = short_probes_.enabled, .revisits_byte = respawn_.enabled};
  if (ascii_.enabled && offset < text_bytes_) variations.unconstrained = ascii;
  if (growth_.enabled) variations.max_size = max_size_;
  const Solvers solvers{lines_.enabled, strings_.enabled, bisection_.enabled, word_pairs_.enabled};
  if (solvers.any()) {
    variations.search = [solvers](const Problem& problem) {
      return improved_search(problem, solvers);
    };
  }
  return variations;
}

}  // namespace braid::grey
