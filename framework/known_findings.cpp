#include <braid/framework/known_findings.hpp>

#include <algorithm>
#include <cstring>
#include <system_error>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <braid/base/error.hpp>
#include <braid/base/files.hpp>
#include <braid/base/text.hpp>

namespace braid {
namespace {

// A redirection in Windows PowerShell writes UTF-16. The parser skips a byte order mark.
nlohmann::json parse_saved_text(ByteView bytes) {
  const bool big_endian = text_of(bytes).starts_with("\xfe\xff");
  if (!big_endian && !text_of(bytes).starts_with("\xff\xfe")) return nlohmann::json::parse(bytes);
  std::u16string units(bytes.size() / 2, 0);
  std::memcpy(units.data(), bytes.data(), 2 * units.size());
  if (big_endian) swab(bytes.data(), units.data(), 2 * std::ssize(units));
  return nlohmann::json::parse(units);
}

Fingerprints read_fingerprints(const std::string& file) {
  constexpr std::size_t largest_file = 1 << 30;
  const auto refusal = [&](std::string_view reason) {
    return UsageError(
        fmt::format("--known {} {}; make it with: braid triage OUT --json", quoted(file), reason));
  };
  try {
    const auto json = parse_saved_text(read_file(file, largest_file));
    Fingerprints fingerprints;
    const auto add = [&](const nlohmann::json& digits) {
      fingerprints.push_back(std::stoull(digits.get<std::string>(), nullptr, 16));
    };
    if (!json.at("groups").is_array()) throw std::invalid_argument("groups");
    for (const char* key : {"groups", "hangs", "out_of_memory", "unrepeated"}) {
      for (const auto& group : json.value(key, nlohmann::json::array())) {
        if (group.contains("fingerprints")) {
          for (const auto& digits : group["fingerprints"]) add(digits);
        } else if (!group.contains("ending")) {
          // An id holds for one build only, so it serves where a group has nothing better.
          add(group.at("id"));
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
