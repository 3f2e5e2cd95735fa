#include "ablate/measuring/bug_pattern.hpp"

#include <algorithm>

#include <fmt/core.h>

#include <braid/base/text.hpp>

namespace braid::ablate {
namespace {

// std::regex recurses for each character of a match, so a long line is searched in windows of
// twice this size.
constexpr std::size_t longest_match = 512;

}  // namespace

BugPattern::BugPattern(const Word& pattern) {
  try {
    expression_.assign(pattern.text);
  } catch (const std::regex_error& error) {
    throw ExperimentError(pattern.line, fmt::format("{} is not a regular expression: {}",
                                                    quoted(pattern.text), error.what()));
  }
  if (expression_.mark_count() == 0) {
    throw ExperimentError(pattern.line,
                          R"(the pattern needs a group around the bug's name, as in 'bug (\d+)')");
  }
}

std::set<std::string> BugPattern::names_in(std::string_view output) const {
  std::set<std::string> names;
  for (const std::string& line : split(output, "\r\n")) search(line, names);
  return names;
}

void BugPattern::search(std::string_view line, std::set<std::string>& names) const {
  for (std::size_t at = 0; at < line.size();) {
    const std::string_view window = line.substr(at, 2 * longest_match);
    const auto flags =
        at > 0 ? std::regex_constants::match_prev_avail : std::regex_constants::match_default;
    std::cmatch match;
    // A match that starts late in the window may be cut short, and the next window has all of it.
    if (!std::regex_search(window.begin(), window.end(), match, expression_, flags) ||
        static_cast<std::size_t>(match.position()) >= longest_match) {
      at += longest_match;
      continue;
    }
    if (match.length(1) > 0) names.insert(printable(match.str(1)));
    at += std::max<std::size_t>(static_cast<std::size_t>(match.position() + match.length()), 1);
  }
}

}  // namespace braid::ablate
