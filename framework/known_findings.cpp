#include <braid/framework/known_findings.hpp>

#include <algorithm>
#include <system_error>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <braid/framework/error.hpp>
#include <braid/framework/files.hpp>
#include <braid/framework/text.hpp>

namespace braid {
namespace {

Fingerprints read_fingerprints(const std::string& file) {
  constexpr std::size_t largest_file = 1 << 30;
  const auto refusal = [&](std::string_view reason) {
    return UsageError(
        fmt::format("--known {} {}; make it with: braid triage OUT --json", quoted(file), reason));
  };
  try {
    const auto json = nlohmann::json::parse(read_file(file, largest_file));
    Fingerprints fingerprints;
    for (const auto& list : {json.at("groups"), json.value("hangs", nlohmann::json::array()),
                             json.value("out_of_memory", nlohmann::json::array())}) {
      for (const auto& group : list) {
        // An id holds for one build only, so it serves where a group has nothing better.
        for (const auto& digits :
             group.value("fingerprints", nlohmann::json::array({group.at("id")}))) {
          fingerprints.push_back(std::stoull(digits.get<std::string>(), nullptr, 16));
        }
      }
    }
    return fingerprints;
  } catch (const std::system_error& error) {
    throw refusal(fmt::format("cannot be read ({})", error.code().message()));
  } catch (const std::exception&) {
    throw refusal("is not a list of groups");
  }
}

}  // namespace

KnownFindings::KnownFindings(std::span<const std::string> files) {
  for (const std::string& file : files) {
    const Fingerprints listed = read_fingerprints(file);
    fingerprints_.insert(listed.begin(), listed.end());
  }
}

bool KnownFindings::contains(const Fingerprints& finding) const {
  return std::ranges::any_of(finding, [&](auto each) { return fingerprints_.contains(each); });
}

}  // namespace braid
