#include <braid/stages/detail/grey/grey_conc.hpp>

#include <algorithm>
#include <ranges>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include <braid/stages/detail/grey/identify.hpp>
#include <braid/stages/detail/grey/spawn.hpp>
#include <braid/stages/grey/select.hpp>

namespace braid::grey {
namespace {

constexpr ByteInterval ascii{0, 0x7f};
// Testing fewer bytes than this at once saves no runs.
constexpr std::size_t smallest_skip = 2;

}  // namespace

// The work on one seed, for as long as one budget lasts.
class GreyConc::Turn {
 public:
  Turn(GreyConc& owner, Bytes input, Seed& seed, const Runner& runner, Random& random)
      : owner_(owner),
        counters_(owner.counters_),
        traces_(owner.traces_),
        input_(std::move(input)),
        seed_(seed),
        runner_(runner),
        random_(random) {}

  void run() {
    trace_seed();
    do {
      traces_.release_after(1);
      visit(seed_.cursors.take(input_.size()));
    } while (!seed_.cursors.finished(input_.size()) && runner_.has_budget());
  }

 private:
  void trace_seed() {
    traces_.release_after(0);
    const Runner::Result first = runner_.trace(input_);
    own_ = traces_.keep(first.trace);
    if (std::exchange(seed_.visited, true)) return;
    counters_.overflowed_seeds += first.cut_short ? 1 : 0;
    const Runner::Result second = runner_.trace(input_);
    const Trace again = traces_.keep(second.trace);
    if (same_comparisons(own_, again)) return;
    ++counters_.unstable_seeds;
    // Logs that end at different points would make stable sites look unstable, for good.
    if (first.cut_short || second.cut_short) return;
    traces_.mask_differences(own_, again);
    traces_.release_after(0);
    own_ = traces_.keep(runner_.trace(input_).trace);
  }

  // Algorithm 1 for one byte. Two scout runs come first, because most bytes affect no comparison
  // that is still worth solving.
  void visit(Cursor cursor) {
    const std::size_t offset = cursor.offset;
    const std::optional<ByteInterval> interval = seed_.constraint.at(offset);
    if (interval && interval->size() < fewest_samples) return;
    const auto trace = [&](const Bytes& input) {
      const Runner::Result result = runner_.trace(input);
      init_child(result, input, offset, seed_.constraint);
      return traces_.keep(result.trace);
    };

    std::vector<Spawned> executions = {{input_[offset], own_}};
    spawn(executions, input_, offset, scouts(interval.value_or(ByteInterval{}), input_[offset]),
          trace);
    if (std::ranges::all_of(executions | std::views::drop(1), [this](const Spawned& scout) {
          return same_comparisons(own_, scout.trace);
        })) {
      ++counters_.bytes_without_effect;
      return skip_inert_bytes(cursor.direction);
    }
    admitted_.clear();
    if (wanted_conditions(executions, 2).empty()) return;

    ++counters_.bytes_spawned;
    const ByteInterval usual = offset < owner_.text_bytes_ ? ascii : ByteInterval{};
    spawn(executions, input_, offset, spread(interval.value_or(usual), owner_.n_spawn_), trace);
    PathConstraint path = seed_.constraint;
    for (const Condition& condition :
         select(wanted_conditions(executions, fewest_samples), owner_.n_solve_, random_)) {
      solve(condition, cursor, path);
    }
    if (path.at(offset) != interval) spawn_again(executions, offset, path);
  }

  // A byte that has just been confined to a range is often an index into a jump table, which shows
  // in no comparison. These runs are for coverage alone.
  void spawn_again(std::vector<Spawned>& executions, std::size_t offset,
                   const PathConstraint& path) {
    spawn(executions, input_, offset, spread(*path.at(offset), owner_.n_spawn_),
          [&](const Bytes& input) {
            init_child(runner_.run(input), input, offset, path);
            return Trace{};
          });
  }

  // Returns one condition for each goal that the back-off admits, asking once per goal and byte.
  std::vector<Condition> wanted_conditions(std::span<const Spawned> executions,
                                           std::size_t smallest_group) {
    std::unordered_set<std::uint64_t> taken;
    return identify(executions, smallest_group, [&](Goal goal) {
      const auto [verdict, is_new] = admitted_.try_emplace(goal.hash());
      if (is_new) verdict->second = runner_.admit(goal);
      return verdict->second && taken.insert(goal.hash()).second;
    });
  }

  void solve(const Condition& condition, Cursor cursor, PathConstraint& path) {
    const auto occurrence = static_cast<std::uint32_t>(
        std::ranges::count(condition.earlier, condition.site, &Comparison::site));
    const auto probe = [&](const Bytes& input, std::uint32_t repetition) {
      const auto result = runner_.probe(input, {condition.site, occurrence + repetition});
      init_child(result, input, cursor.offset, path);
      return result.trace.empty() ? std::nullopt
                                  : std::optional(condition.operand_of(result.trace.back()));
    };
    const SearchResult found = search({condition, input_, cursor, owner_.max_size_, probe});
    ++counters_.conditions;
    counters_.solved_linear += found.method == Method::linear ? 1 : 0;
    counters_.solved_string += found.method == Method::string ? 1 : 0;
    counters_.solved_monotonic += found.method == Method::monotonic ? 1 : 0;

    for (const Solution& solution : found.solutions) {
      const Runner::Result result = runner_.run(solution.input);
      init_child(result, solution.input, solution.offset, path);
      if (result.child != nullptr) result.child->constraint.conjoin(solution.constraint);
    }
    path.conjoin(found.seed_constraint);
  }

  // If the run added an entry, starts its cursors at the changed byte, with the path so far.
  static void init_child(const Runner::Result& result, const Bytes& input, std::size_t offset,
                         const PathConstraint& path) {
    if (result.child == nullptr) return;
    *result.child = {input.size(), path, Cursors(offset)};
    result.child->constraint.relax_for(input);
  }

  // Bytes without effect come in runs, so this tests ever longer ranges with one execution each.
  void skip_inert_bytes(Direction direction) {
    Cursors& cursors = seed_.cursors;
    bool growing = true;
    for (std::size_t count = 2 * smallest_skip;; count = growing ? count * 2 : count / 2) {
      count = std::min(count, cursors.ahead(direction, input_.size()));
      if (count < smallest_skip) return;
      Bytes changed = input_;
      for (std::uint8_t& byte : std::span(changed).subspan(cursors.peek(direction, count), count)) {
        byte ^= static_cast<std::uint8_t>(random_.between(1, 0xff));
      }
      traces_.release_after(1);
      if (same_comparisons(own_, traces_.keep(runner_.trace(changed).trace))) {
        cursors.advance(direction, count);
        counters_.bytes_without_effect += count;
      } else {
        growing = false;
      }
    }
  }

  GreyConc& owner_;
  Counters& counters_;
  TraceStore& traces_;
  Bytes input_;
  Seed& seed_;
  const Runner& runner_;
  Random& random_;
  Trace own_;
  std::unordered_map<std::uint64_t, bool> admitted_;  // The back-off's verdicts for this byte.
};

void GreyConc::declare(Declarations& declarations) {
  declarations.option({"--nspawn", "N", "Values tried in each byte"}, n_spawn_,
                      {fewest_samples, ByteInterval{}.size()});
  declarations.option({"--nsolve", "N", "Most conditions solved for each byte"}, n_solve_, {1});
  declarations.counter("bytes_spawned", counters_.bytes_spawned);
  declarations.counter("bytes_without_effect", counters_.bytes_without_effect);
  declarations.counter("conditions", counters_.conditions);
  declarations.counter("solved_linear", counters_.solved_linear);
  declarations.counter("solved_string", counters_.solved_string);
  declarations.counter("solved_monotonic", counters_.solved_monotonic);
  declarations.counter("unstable_seeds", counters_.unstable_seeds);
  declarations.counter("overflowed_seeds", counters_.overflowed_seeds);
}

void GreyConc::start(const Target& target) {
  max_size_ = target.max_len;
  argument_bytes_ = target.argument_bytes();
  const bool reads_file =
      !target.file.empty() || std::ranges::any_of(target.command, [](const std::string& word) {
        return word.find("@@") != std::string::npos;
      });
  text_bytes_ = reads_file ? argument_bytes_ : max_size_;
}

bool GreyConc::advance(const Bytes& input, ByteView parent, Seed& seed, const Runner& runner,
                       Random& random) {
  // The zeros that pad a short input's arguments can be solved for like any other bytes.
  const std::size_t size = std::max(input.size(), argument_bytes_);
  if (seed.size != size) {
    const auto change = std::ranges::mismatch(input, parent).in1;
    const auto start = static_cast<std::size_t>(change - input.begin());
    seed = {size, {}, Cursors(std::min(start, size - 1))};
  }
  if (seed.cursors.finished(size)) return false;
  Bytes padded = input;
  padded.resize(size);
  Turn(*this, std::move(padded), seed, runner, random).run();
  return !seed.cursors.finished(size);
}

}  // namespace braid::grey
