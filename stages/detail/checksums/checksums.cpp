#include <braid/stages/detail/checksums/checksums.hpp>

#include <algorithm>

namespace braid::operands {
namespace {

// Enough for a mutant that has spoilt several records, or for checksums that are nested four deep.
constexpr int max_repairs = 16;

std::size_t leading_passes(const std::vector<Check>& checks) {
  return static_cast<std::size_t>(std::ranges::find_if_not(checks, &Check::passes) -
                                  checks.begin());
}

}  // namespace

bool Checksums::knows(CodeLocation site) const {
  return std::ranges::find(known_, site, &Checksum::site) != known_.end();
}

bool Checksums::needs_calls() const {
  return std::ranges::find(known_, Checksum::Form::block, &Checksum::form) != known_.end();
}

void Checksums::add(Checksum checksum) {
  known_.push_back(std::move(checksum));
  ++recognised_;
}

ValidChecks Checksums::survey(const Bytes& entry, const Logger& log) {
  const Log own = log(entry);
  ValidChecks valid;
  bool fails = false;
  for (const Checksum& checksum : known_) {
    const std::vector<Check> checks = checksum.checks_in(own);
    const std::size_t passes = leading_passes(checks);
    fails = fails || passes < checks.size();
    valid.checks.push_back(passes > 0 && passes == checks.size()
                               ? ValidChecks::all
                               : static_cast<std::uint32_t>(passes));
  }
  if (fails) (void)mend(entry, {std::vector(known_.size(), ValidChecks::all)}, log);
  return valid;
}

std::vector<CodeLocation> Checksums::valid_sites(const ValidChecks& valid) const {
  std::vector<CodeLocation> sites;
  for (std::size_t index = 0; index < std::min(known_.size(), valid.checks.size()); ++index) {
    if (valid.checks[index] > 0 && !known_[index].given_up()) sites.push_back(known_[index].site);
  }
  return sites;
}

Bytes Checksums::mend(Bytes input, const ValidChecks& valid, const Logger& log) {
  for (std::size_t index = 0; index < std::min(known_.size(), valid.checks.size()); ++index) {
    if (valid.checks[index] > 0) ++known_[index].inspected;
  }
  Log latest = log(input);
  for (int left = max_repairs; left > 0 && repair_first_failure(input, latest, valid, log);) --left;
  return input;
}

bool Checksums::repair_first_failure(Bytes& input, Log& latest, const ValidChecks& valid,
                                     const Logger& log) {
  for (std::size_t index = 0; index < std::min(known_.size(), valid.checks.size()); ++index) {
    Checksum& checksum = known_[index];
    if (valid.checks[index] == 0 || checksum.given_up()) continue;
    const std::vector<Check> checks = checksum.checks_in(latest);
    const std::size_t failed = leading_passes(checks);
    if (failed == checks.size() || failed >= valid.checks[index]) continue;

    const std::vector<Patch> repairs = checksum.repairs(input, checks[failed]);
    for (const Patch& repair : repairs) {
      Bytes repaired = repair.applied_to(input);
      latest = log(repaired);
      // If an outer checksum covers the field, this check is no longer reached. That one is next.
      const std::vector<Check> now = checksum.checks_in(latest);
      if (failed < now.size() && !now[failed].passes()) continue;
      checksum.remember(repair, input.size());
      ++checksum.mended;
      ++repairs_;
      input = std::move(repaired);
      return true;
    }
    ++checksum.failures;
    if (!repairs.empty()) latest = log(input);
  }
  return false;
}

}  // namespace braid::operands
