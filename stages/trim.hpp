// Shortens an entry on its first turn, keeping its path and its exit status. A short input runs
// faster, and a mutation of it more often hits a byte that matters.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

#include <braid/base/bytes.hpp>
#include <braid/base/messages.hpp>
#include <braid/framework/context.hpp>
#include <braid/framework/declarations.hpp>
#include <braid/framework/session.hpp>
#include <braid/observers/edges.hpp>

namespace braid {

struct TrimLimits {
  std::size_t fixed = 0;  // Bytes at the start that must stay where they are.
  std::size_t shortest = 1;
  std::uint64_t max_runs = 0;
};

// Cuts off as much of the tail as it can, then removes ever smaller blocks. `same` runs a candidate
// and returns whether it behaves like the original.
[[nodiscard]] Bytes trimmed(Bytes input, TrimLimits limits,
                            const std::function<bool(const Bytes&)>& same);

// The same for a sequence of messages: drops whole ones, and then trims each of the rest within the
// limits.
[[nodiscard]] Bytes trimmed_messages(ByteView input, TrimLimits limits,
                                     const std::function<bool(const Bytes&)>& same);

class Trim {
 public:
  static constexpr std::string_view name = "trim";
  using Input = Bytes;
  using Observers = Types<EdgeObserver>;

  // Trimming below this size gains no speed, and spare bytes leave room for fields not yet read.
  static constexpr std::size_t shortest = 64;

  void declare(Declarations& declarations) { declarations.counter("bytes_removed", removed_); }

  void start(const Session& session) { fixed_ = session.settings.target.argument_bytes(); }

  void run(auto& context) {
    const EntryInfo entry = context.entry();
    if (entry.turns > 0 || entry.transient()) return;
    const bool has_several = context.takes_messages() && messages::is_framed(context.input());
    const std::size_t size = context.input().size();
    if (size <= fixed_ + shortest && !has_several) return;
    // The scheduler gives a slow entry a small budget, which bounds the cost here too.
    const std::uint64_t max_runs = context.budget() / budget_share;

    // The path is measured afresh, because edges may have been masked since `entry.path` was.
    const auto whole = context.evaluate(context.input());
    if (whole.outcome != Outcome::exit) return;
    const std::uint64_t path = whole.path();
    const auto same = [&](const Bytes& candidate) {
      const auto run = context.evaluate(candidate);
      return run.outcome == Outcome::exit && run.code == whole.code && run.path() == path;
    };
    const TrimLimits limits{fixed_, fixed_ + shortest, max_runs};
    Bytes input = has_several ? trimmed_messages(context.input(), limits, same)
                              : trimmed(context.input(), limits, same);
    if (input.size() == size) return;
    removed_ += size - input.size();
    context.replace_input(std::move(input));
  }

 private:
  static constexpr std::uint64_t budget_share = 4;  // Trimming gets a quarter of a turn's budget.

  std::size_t fixed_ = 0;
  std::uint64_t removed_ = 0;
};

}  // namespace braid
