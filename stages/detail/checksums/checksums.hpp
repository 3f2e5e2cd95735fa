// The checksums that a campaign has recognised, and the repair of inputs that fail them.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <string_view>
#include <vector>

#include <braid/base/random.hpp>
#include <braid/framework/declarations.hpp>
#include <braid/stages/detail/checksums/checksum.hpp>

namespace braid::operands {

// For each checksum, how many checks an entry passes before the first that it fails. Only those are
// repaired in the entry's mutants, so no repair ever changes the entry itself.
struct ValidChecks {
  static constexpr std::string_view name = "guarded";
  static constexpr std::uint32_t all = std::numeric_limits<std::uint32_t>::max();
  std::vector<std::uint32_t> checks;

  void persist(Archive& archive) { archive(checks); }
};

class Checksums {
 public:
  static constexpr std::string_view name = "checksums";
  using Logger = std::function<Log(const Bytes&)>;

  [[nodiscard]] std::size_t size() const { return known_.size(); }
  [[nodiscard]] bool knows(CodeLocation site) const;
  [[nodiscard]] bool needs_calls() const;
  void add(Checksum checksum);

  // Runs an entry to find its valid checks. If it fails any, also runs a repaired copy.
  [[nodiscard]] ValidChecks survey(const Bytes& entry, const Logger& log);
  // The checksums that an entry passes and that have not been given up.
  [[nodiscard]] std::size_t count_valid(const ValidChecks& valid) const {
    return valid_sites(valid).size();
  }
  [[nodiscard]] std::vector<CodeLocation> valid_sites(const ValidChecks& valid) const;

  // Runs the input, and again after each repair. The last run is that of the result.
  [[nodiscard]] Bytes mend(Bytes input, const ValidChecks& valid, const Logger& log);

  void declare(Declarations& declarations) {
    declarations.counter("recognised", recognised_);
    declarations.counter("repairs", repairs_);
  }
  void persist(Archive& archive) { archive(known_, recognised_); }

 private:
  // Returns whether it repaired a check. Either way, `latest` is left as the log of `input`.
  bool repair_first_failure(Bytes& input, Log& latest, const ValidChecks& valid, const Logger& log);

  std::vector<Checksum> known_;
  std::uint64_t recognised_ = 0;
  std::uint64_t repairs_ = 0;
};

// The logs of an entry and of its coloured copy, which InputToState has already made.
struct ColouredRuns {
  Traced plain;
  Traced coloured;
  std::span<const CallOperands> calls;  // The coloured run's calls.
};

// Picks the comparisons that look like checksums, and adds those that a few more runs confirm.
void recognise_checksums(const ColouredRuns& runs, Checksums& checksums, const Runner& runner,
                         Random& random);

}  // namespace braid::operands
