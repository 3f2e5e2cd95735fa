#include "ablate/measuring/coverage_reports.hpp"

#include <cstdlib>
#include <filesystem>
#include <stdexcept>

#include <nlohmann/json.hpp>

#include <braid/base/text.hpp>

namespace braid::ablate {
namespace {

void read_gcov_file(const nlohmann::json& report, SourceFile& file) {
  for (const nlohmann::json& line : report.at("lines")) {
    const auto number = line.at("line_number").get<std::uint64_t>();
    file.lines[number] |= line.at("count") != 0;
    std::size_t index = 0;
    for (const nlohmann::json& branch : line.at("branches")) {
      file.branches[{number, std::to_string(index++)}] |= branch.at("count") != 0;
    }
  }
}

}  // namespace

SourceFiles read_gcov_report(std::string_view text) try {
  SourceFiles files;
  for (const std::string& document : split(text, "\n")) {
    const auto json = nlohmann::json::parse(document);
    const std::filesystem::path folder = json.value("current_working_directory", "");
    for (const nlohmann::json& file : json.at("files")) {
      read_gcov_file(file, files[(folder / file.at("file").get<std::string>()).lexically_normal()]);
    }
  }
  return files;
} catch (const nlohmann::json::exception& error) {
  throw std::runtime_error("cannot read gcov's report: " + printable(error.what()));
}

SourceFiles read_lcov_report(std::string_view text) {
  SourceFiles files;
  SourceFile* file = nullptr;
  for (const std::string& line : split(text, "\n")) {
    if (line.starts_with("SF:")) {
      file = &files[std::filesystem::path(line.substr(3)).lexically_normal()];
    }
    const std::vector<std::string> fields = split(line, ":,");
    if (file == nullptr || fields.size() < 3) continue;
    const std::uint64_t number = std::strtoull(fields[1].c_str(), nullptr, 10);
    if (fields[0] == "DA") file->lines[number] |= fields[2] != "0";
    if (fields[0] == "BRDA" && fields.size() == 5) {
      file->branches[{number, fields[2] + "," + fields[3]}] |= fields[4] != "0" && fields[4] != "-";
    }
  }
  return files;
}

}  // namespace braid::ablate
