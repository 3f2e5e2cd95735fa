// The manual stays in step with the examples, the programs and the tree.
#include <cctype>
#include <iterator>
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

std::vector<std::filesystem::path> files_under(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) files.push_back(entry.path());
  }
  return files;
}

std::vector<std::filesystem::path> pages() {
  auto files = files_under(source_dir / "docs");
  std::erase_if(files, [](const auto& file) { return file.extension() != ".md"; });
  files.push_back(source_dir / "README.md");
  return files;
}

// The top-level folders that hold code.
const std::set<std::string> code_folders = {
    "base",      "bench",   "binary",    "cluster", "cmake",  "emulator", "executors", "feedbacks",
    "framework", "fuzzers", "observers", "solvers", "stages", "tests",    "tools"};

TEST_CASE("the manual has at most 20,000 words") {
  std::ptrdiff_t words = 0;
  for (const auto& page : pages()) {
    std::istringstream text(contents_of(page));
    words += std::distance(std::istream_iterator<std::string>(text), {});
  }
  CHECK(words <= 20'000);
}

TEST_CASE("the reference of flags is what the programs print") {
  const TempDir dir;
  const Finished result =
      run_command({source_dir / "cmake/manual.py", "flags", dir / "flags.md", program("braid"),
                   program("eclipser"), program("fuzzolic"), program("fuzzy-sat")});
  REQUIRE_MESSAGE(result.status == 0, result.err);
  const std::string flags = contents_of(dir / "flags.md");
  CHECK(contains(flags, "## braid triage"));
  const bool is_current = flags == contents_of(source_dir / "docs/reference/flags.md");
  CHECK_MESSAGE(is_current, "run: cmake/manual.py flags docs/reference/flags.md ",
                "build/bin/{braid,eclipser,fuzzolic,fuzzy-sat}");
}

TEST_CASE("the tutorial's code is the examples' code") {
  std::string examples;
  for (const auto& file : files_in(source_dir / "fuzzers/examples")) examples += contents_of(file);
  const Words blocks = between(contents_of(source_dir / "docs/library/tutorial.md") +
                                   contents_of(source_dir / "docs/library/probes.md"),
                               "```cpp\n", "```");
  CHECK(blocks.size() >= 6);
  for (const std::string& block : blocks) CHECK_MESSAGE(contains(examples, '\n' + block), block);
}

// From the last column.
std::set<std::string> documented_names() {
  std::set<std::string> names;
  std::istringstream page(contents_of(source_dir / "docs/library/parts.md"));
  for (std::string row; std::getline(page, row);) {
    if (!contains(row, " | ") || row.starts_with("Part |")) continue;
    const std::string last_cell = row.substr(row.rfind('|'));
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
    CHECK_MESSAGE(documented.contains(name), "add ", name, " to docs/library/parts.md");
  }
  for (const std::string& name : documented) {
    CHECK_MESSAGE(listed.contains(name), "no fuzzer has ", name,
                  "; remove it from docs/library/parts.md");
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
  for (const auto& page : pages()) {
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

TEST_CASE("each source file or folder that the manual names exists") {
  for (const auto& page : pages()) {
    for (const std::string& code : between(without_code(contents_of(page)), "`", "`")) {
      const std::size_t slash = code.find('/');
      if (slash == std::string::npos || !code_folders.contains(code.substr(0, slash))) continue;
      CHECK_MESSAGE(std::filesystem::exists(source_dir / code), page.filename(), " names ", code);
    }
  }
}

TEST_CASE("each page that the code names exists") {
  const std::regex page(R"(docs/[\w/-]+\.md)");
  for (const std::string& folder : code_folders) {
    for (const auto& file : files_under(source_dir / folder)) {
      std::istringstream lines(contents_of(file));
      std::smatch match;
      for (std::string line; std::getline(lines, line);) {
        if (!contains(line, "docs/") || !std::regex_search(line, match, page)) continue;
        CHECK_MESSAGE(std::filesystem::exists(source_dir / match.str()), file, ": ", line);
      }
    }
  }
}

}  // namespace
}  // namespace braid::test
