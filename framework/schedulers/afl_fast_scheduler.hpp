// The power schedules of "Coverage-based Greybox Fuzzing as Markov Chain" (Böhme, Pham and
// Roychoudhury, CCS 2016), which is known as AFLFast.
//
// An entry's energy is the number of executions in its turn. It follows from s, the turns that the
// entry has had, and f, the runs that have taken its path. Each cycle goes through the favoured
// entries and a few others, in ascending order of s and then of f.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <braid/base/random.hpp>
#include <braid/framework/entry.hpp>
#include <braid/framework/schedulers/set_cover.hpp>
#include <braid/framework/status.hpp>

namespace braid {

// What each multiplies the usual energy by, up to 32.
enum class PowerSchedule : std::uint8_t {
  explore,  // 1
  exploit,  // 32
  coe,      // 2^s, but 0 if f is above the mean
  fast,     // 2^s / f
  lin,      // s / f
  quad,     // s^2 / f
};

inline constexpr std::array<std::string_view, 6> power_schedule_names = {
    "explore", "exploit", "coe", "fast", "lin", "quad"};

namespace detail {

class AflFast {
 public:
  explicit AflFast(PowerSchedule schedule) : schedule_(schedule) {}

  void add(const EntryInfo& entry, Coverage coverage);
  void observe(Coverage coverage);
  Turn next(std::span<const EntryInfo> corpus, Random& random);
  void report(Status& status) const { status.favoured = favoured_.size(); }

 private:
  void start_cycle(std::span<const EntryInfo> corpus, Random& random);
  [[nodiscard]] double factor_for(const EntryInfo& entry) const;
  [[nodiscard]] std::uint64_t runs_on_path_of(EntryId id) const { return runs_.at(paths_[id]); }

  PowerSchedule schedule_;
  SetCover favoured_;
  std::vector<std::uint64_t> paths_;                       // By entry.
  std::unordered_map<std::uint64_t, std::uint64_t> runs_;  // By path.
  std::vector<EntryId> cycle_;                             // What is left of it, the next last.
  double mean_runs_ = 0;
  double mean_cost_ = 0;
};

}  // namespace detail

template <PowerSchedule Schedule = PowerSchedule::fast>
struct AflFastScheduler : detail::AflFast {
  static constexpr std::string_view name = power_schedule_names[static_cast<std::size_t>(Schedule)];

  AflFastScheduler() : AflFast(Schedule) {}
};

}  // namespace braid
