#include <braid/framework/seeds/skipped_inputs.hpp>

#include <algorithm>
#include <system_error>

#include <fmt/format.h>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>

namespace braid::framework {
namespace {

constexpr std::size_t max_skips_shown = 20;

}  // namespace

std::optional<Bytes> SkippedInputs::read_or_skip(const InputFile& file) {
  const std::uint64_t max_len = session_.settings.target.max_len;
  try {
    Bytes input = file.read(max_len);
    if (!input.empty()) {
      session_.settings.fit(input);
      return input;
    }
    skip(file, Cause::unusable, "is empty");
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::file_too_large) {
      skip(file, Cause::too_large, fmt::format("is larger than --max-len {}", max_len));
    } else {
      skip(file, Cause::unusable, fmt::format("cannot be read ({})", error.code().message()));
    }
  }
  return std::nullopt;
}

void SkippedInputs::skip_undecodable(const InputFile& file) {
  skip(file, Cause::unusable, "is not in this fuzzer's input format");
}

void SkippedInputs::skip_unprocessable(const InputFile& file) {
  skip(file, Cause::unusable, "is refused by the post-processor, or is then over --max-len");
}

void SkippedInputs::skip_for_outcome(const InputFile& file, const Execution& run) {
  if (!run.failed()) {
    skip(file, Cause::unusable, "does not crash the target");
  } else if (run.outcome == Outcome::crash) {
    skip(file, Cause::crash, fmt::format("crashes the target ({})", run.finding().text()));
  } else if (run.finding().is_deadlock) {
    skip(file, Cause::deadlock, "deadlocks the target");
  } else if (run.outcome == Outcome::timeout) {
    skip(file, Cause::timeout,
         fmt::format("times out (--timeout {})", session_.settings.target.time_limit_ms()));
  } else {
    skip(file, Cause::out_of_memory, "runs out of memory");
  }
}

void SkippedInputs::skip(const InputFile& file, Cause cause, std::string reason) {
  if (++count_ <= max_skips_shown) {
    const std::string name = quoted(file.name);
    session_.notice((is_finding(cause) ? name + " is not fuzzed" : "skipped " + name) + ": it " +
                    reason);
  }
  causes_.insert(cause);
  reasons_.insert(std::move(reason));
}

void SkippedInputs::summarise() const {
  if (count_ > max_skips_shown) {
    session_.notice(fmt::format("skipped {} more", count_ - max_skips_shown));
  }
}

void SkippedInputs::fail(const std::filesystem::path& output, std::string_view target_said) const {
  const bool has_findings = std::ranges::any_of(causes_, is_finding);
  const std::string_view advice =
      causes_.contains(Cause::too_large)  ? "raise --max-len, or give -i a smaller seed"
      : session_.settings.explore_crashes ? "to explore crashes, give -i an input that crashes"
      : causes_.contains(Cause::timeout)
          ? "raise --timeout, or give -i a seed on which the target exits"
      : has_findings ? "give -i a seed on which the target exits by itself"
                     : "give -i a seed that the target can be run on";
  const std::string saved =
      ", as does all else that was tried, and those are saved in " + quoted(output.native());
  throw UsageError(fmt::format("no seed is usable: each one {}{}; {}{}",
                               fmt::join(reasons_, " or "), has_findings ? saved : "", advice,
                               has_findings ? target_said : ""));
}

}  // namespace braid::framework
