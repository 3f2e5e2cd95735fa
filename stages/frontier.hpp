// The frontier is what the expensive techniques share: the open branches, which entries have taken
// in one direction only; the entries that reach them; and the goals that have been tried. Survey
// keeps it up to date, and AtFrontier runs stages on those entries.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include <braid/base/archive.hpp>
#include <braid/base/random.hpp>
#include <braid/base/records/comparison.hpp>
#include <braid/framework/declarations.hpp>
#include <braid/framework/entry.hpp>

namespace braid {

// The location of a comparison, and the value that a technique wants an operand to have there.
struct Goal {
  CodeLocation site = 0;
  std::uint64_t value = 0;

  [[nodiscard]] std::uint64_t hash() const { return mix(site, value); }
};

// How often a technique retries a goal. A sighting is one chance to try it. The first few are all
// tried, and the nth with a probability that falls as 1/n.
struct Backoff {
  constexpr Backoff(std::string_view technique, std::uint32_t sightings)
      : free_sightings(sightings) {
    for (const char letter : technique) key = 131 * key + static_cast<std::uint8_t>(letter);
  }

  std::uint64_t key = 0;
  std::uint32_t free_sightings;
};

class Frontier {
 public:
  static constexpr std::string_view name = "frontier";

  using Branch = std::uint32_t;  // A site's index, in order of discovery.

  // Takes in the comparisons that an entry makes.
  void survey(EntryId entry, std::span<const Comparison> comparisons);
  // One more than the last entry surveyed, or 0.
  [[nodiscard]] std::size_t surveyed() const { return reached_.size(); }

  // The entries that have been surveyed a second time, as Survey does with one that it postpones.
  [[nodiscard]] std::span<const EntryId> surveyed_late() const { return surveyed_late_; }

  // A site is open if entries went one way there, and closed if both. An unseen site is neither.
  [[nodiscard]] bool is_open(CodeLocation site) const;
  [[nodiscard]] bool is_closed(CodeLocation site) const;

  // The open branches that this entry was among the first few to reach, or came nearer to taking
  // than any entry before it. So does the first entry that shows other operands there: the branch
  // may test what an earlier part of the input has left behind, and only then can it be solved.
  [[nodiscard]] std::span<const Branch> open_branches_of(EntryId entry);
  [[nodiscard]] bool is_nearest(EntryId entry, Branch branch) const {
    return sites_[branch].nearest_entry == entry;
  }

  // Asks every technique to visit an entry once more, since more can be done with it now.
  void reopen(EntryId entry) { reopened_.push_back(entry); }
  [[nodiscard]] std::span<const EntryId> reopened() const { return reopened_; }

  // Whether some entry has passed the comparison with this value.
  [[nodiscard]] bool is_met(Goal goal) const;

  // Whether many entries wait for their first visit by the technique that is running. It then keeps
  // to its most rewarding attempts, since the next entry has more of those.
  [[nodiscard]] bool is_crowded() const { return waiting_entries_ > crowd; }
  void set_waiting_entries(std::size_t count) { waiting_entries_ = count; }

  // Counts a technique's sighting of a goal, and says whether to make an attempt. A goal that some
  // entry has met, by whatever technique, gets a quarter of the attempts.
  [[nodiscard]] bool admit(Goal goal, Backoff backoff, Random& random);

  // An input that crashes never becomes an entry, so its goal would stay open. This one has been
  // tried with that result, and gets few further attempts.
  void note_crash(Goal goal);

  void declare(Declarations& declarations);
  // Only the sightings are stored. A resumed campaign rebuilds the rest by surveying its entries.
  void persist(Archive& archive) { archive(sightings_); }

 private:
  static constexpr std::size_t crowd = 64;

  struct Site {
    bool held = false;
    bool failed = false;
    bool equality = false;
    std::uint8_t entries = 0;
    std::uint8_t distance = 0;  // The least so far between the operands, in bits.
    std::optional<std::uint64_t> only_operands{};  // Their hash, while they have never varied.
    EntryId last_entry = 0;
    std::optional<EntryId> nearest_entry{};  // As `open_branches_of` describes it.

    [[nodiscard]] bool closed() const { return held && failed; }
    void compare_with_earlier(EntryId entry, const Comparison& comparison);
  };

  [[nodiscard]] const Site* find(CodeLocation site) const;

  std::unordered_map<CodeLocation, Branch> branches_;
  std::vector<Site> sites_;                   // Indexed by Branch.
  std::vector<std::vector<Branch>> reached_;  // For each entry, the branches that it reached.
  std::vector<EntryId> reopened_;
  std::vector<EntryId> surveyed_late_;
  std::size_t waiting_entries_ = 0;
  // These three are indexed by hash, so their memory is fixed. They are empty until they are used.
  std::vector<bool> met_;
  std::vector<bool> crashed_;
  std::vector<std::uint16_t> sightings_;
  std::uint64_t open_ = 0;
  std::uint64_t closed_ = 0;
};

}  // namespace braid
