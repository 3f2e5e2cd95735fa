// The manual stays in step with the examples and the programs.
#include <cctype>
#include <regex>
#include <set>
#include <sstream>

#include <doctest/doctest.h>

#include "support/command.hpp"

namespace braid::test {
namespace {

const std::filesystem::path source_dir = BRAID_SOURCE_DIR;

// Each stretch of the text from after `open` to before the next `close`.
Words between(const std::string& text, const std::string& open, const std::string& close) {
  Words found;
  for (std::size_t start = text.find(open); start != std::string::npos;) {
    start += open.size();
    const std::size_t end = text.find(close, start);
    if (end == std::string::npos) break;
    found.push_back(text.substr(start, end - start));
    start = text.find(open, end + close.size());
  }
  return found;
}

TEST_CASE("the tutorial's code is the examples' code") {
  std::string examples;
  for (const auto& file : files_in(source_dir / "fuzzers/examples")) examples += contents_of(file);
  const Words blocks = between(contents_of(source_dir / "docs/tutorial.md"), "```cpp\n", "```");
  CHECK(blocks.size() >= 5);
  for (const std::string& block : blocks) CHECK_MESSAGE(contains(examples, '\n' + block), block);
}

// From the last column.
std::set<std::string> documented_names() {
  std::set<std::string> names;
  std::istringstream page(contents_of(source_dir / "docs/parts.md"));
  for (std::string row; std::getline(page, row);) {
    if (!row.starts_with("| ")) continue;
    const std::string last_cell = row.substr(row.rfind('|', row.size() - 2));
    for (const std::string& name : between(last_cell, "`", "`")) names.insert(name);
  }
  return names;
}

std::set<std::string> listed_names() {
  const std::regex repetition("-[0-9]+$");
  std::set<std::string> names;
  for (const Words& fuzzer :
       {Words{program("braid"), "fuzz"}, {program("eclipser")}, {program("fuzzolic")}}) {
    const Finished list = run_command(fuzzer + Words{"--list-parts"});
    REQUIRE_MESSAGE(list.status == 0, list.err);
    std::istringstream lines(list.out);
    for (std::string name; lines >> name;) {
      names.insert(std::regex_replace(name, repetition, ""));
    }
  }
  return names;
}

TEST_CASE("the table of parts has the names that --list-parts prints, and no others") {
  const std::set<std::string> documented = documented_names();
  const std::set<std::string> listed = listed_names();
  for (const std::string& name : listed) {
    CHECK_MESSAGE(documented.contains(name), "add ", name, " to docs/parts.md");
  }
  for (const std::string& name : documented) {
    CHECK_MESSAGE(listed.contains(name), "no fuzzer has ", name, "; remove it from docs/parts.md");
  }
}

std::string without_code(std::string page) {
  for (const std::string& block : between(page, "```", "```")) {
    page.erase(page.find("```" + block), block.size() + 6);
  }
  return page;
}

// As GitHub makes them from the headings.
std::set<std::string> anchors_in(const std::filesystem::path& page) {
  std::set<std::string> anchors;
  std::istringstream lines(contents_of(page));
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with('#')) continue;
    std::string anchor;
    for (const char c : line.substr(line.find(' ') + 1)) {
      if (c == ' ' || c == '-') anchor += '-';
      if (std::isalnum(c) != 0 || c == '_') anchor += static_cast<char>(std::tolower(c));
    }
    anchors.insert(anchor);
  }
  return anchors;
}

TEST_CASE("each link in the manual leads to a file, and to a heading in it") {
  auto pages = files_in(source_dir / "docs");
  std::erase_if(pages, [](const auto& file) { return file.extension() != ".md"; });
  pages.push_back(source_dir / "README.md");
  for (const auto& page : pages) {
    const std::string prose = without_code(contents_of(page));
    for (const std::string& link : between(prose, "](", ")")) {
      if (contains(link, "://")) continue;
      INFO(page.filename(), " links to ", link);
      const std::size_t hash = link.find('#');
      const auto file = hash == 0 ? page : page.parent_path() / link.substr(0, hash);
      REQUIRE(std::filesystem::exists(file));
      if (hash != std::string::npos) CHECK(anchors_in(file).contains(link.substr(hash + 1)));
    }
  }
}

}  // namespace
}  // namespace braid::test
