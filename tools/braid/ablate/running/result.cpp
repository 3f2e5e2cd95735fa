#include "ablate/running/result.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

namespace braid::ablate {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 1;

// Calls field(key, variable) for each plain field, so that saving and reading agree.
void each_field(auto& result, auto&& field) {
  field("failure", result.failure);
  field("setup", result.setup);
  field("commands", result.commands);
  field("versions", result.versions);
  field("seconds", result.seconds);
  field("cpu_seconds", result.cpu_seconds);
  field("entries", result.entries);
  field("crashes", result.crashes);
  field("unrepeated_crashes", result.unrepeated_crashes);
  field("counters", result.counters);
}

// A stored result may lack these.
void each_optional_field(auto& result, auto&& field) {
  field("crashes_by_kind", result.crashes_by_kind);
  field("hangs", result.hangs);
  field("hardware", result.hardware);
  field("out_of_memory", result.out_of_memory);
  field("unlisted_bugs", result.unlisted_bugs);
}

void each_coverage_field(auto& coverage, auto&& field) {
  field("lines", coverage.lines);
  field("lines_total", coverage.lines_total);
  field("branches", coverage.branches);
  field("branches_total", coverage.branches_total);
}

}  // namespace

std::uint64_t Result::edges_at(double moment) const {
  const auto later = std::ranges::upper_bound(curve, moment, {}, &Step::moment);
  return later == curve.begin() ? 0 : std::prev(later)->edges;
}

std::string Result::encode() const {
  Json json{{"format_version", format_version}};
  const auto write = [&](const char* key, const auto& value) { json[key] = value; };
  each_field(*this, write);
  each_optional_field(*this, write);
  if (execs) json["execs"] = *execs;
  if (first_crash) json["first_crash"] = *first_crash;
  if (bugs) json["bugs"] = *bugs;
  if (coverage) each_coverage_field(*coverage, write);
  json["curve"] = Json::array();
  for (const Step& step : curve) json["curve"].push_back({step.moment, step.edges});
  return json.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::optional<Result> Result::decode(std::string_view text) try {
  const Json json = Json::parse(text);
  if (json.at("format_version") != format_version) return std::nullopt;
  Result result;
  const auto read = [&](const char* key, auto& value) { json.at(key).get_to(value); };
  each_field(result, read);
  if (json.contains("bugs")) read("bugs", result.bugs.emplace());
  if (json.contains("lines")) each_coverage_field(result.coverage.emplace(), read);
  each_optional_field(result,
                      [&](const char* key, auto& value) { value = json.value(key, value); });
  if (json.contains("execs")) result.execs = json["execs"].get<std::uint64_t>();
  if (json.contains("first_crash")) result.first_crash = json["first_crash"].get<double>();
  for (const Json& step : json.at("curve")) {
    result.curve.push_back({step.at(0).get<double>(), step.at(1).get<std::uint64_t>()});
  }
  return result;
} catch (const Json::exception&) {
  return std::nullopt;
}

}  // namespace braid::ablate
