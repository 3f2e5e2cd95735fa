#include "ablate/measuring/source_coverage.hpp"

#include <fnmatch.h>

#include <algorithm>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/files.hpp>
#include <braid/base/process/child_process.hpp>
#include <braid/base/text.hpp>
#include <braid/binary/elf/elf_file.hpp>
#include <braid/executors/target/scratch.hpp>

#include "ablate/measuring/coverage_reports.hpp"

namespace braid::ablate {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t largest_report = std::size_t{2} << 30;

// Each script prints the tool's version on the first line, and then the report. The first gets the
// files of counts, and the second the modules that may have been counted.
constexpr const char* gcov_script = R"(
  gcov --version | head -n 1
  gcov --branch-probabilities --json-format --stdout "$@")";
constexpr const char* llvm_script = R"(
  echo llvm-cov $(llvm-cov --version | grep -m 1 version)
  llvm-profdata merge -sparse -o merged counts/*.profraw &&
    llvm-cov export -format=lcov -instr-profile=merged "$@")";

// The one folder in which the build may really write, and a place for the tools to work.
class CountsFolder {
 public:
  CountsFolder() { fs::create_directory(path()); }

  [[nodiscard]] fs::path path() const { return scratch_.root() / "counts"; }

  [[nodiscard]] Words files(std::string_view extension) const {
    Words found;
    for (const fs::path& file : fs::recursive_directory_iterator(path())) {
      if (file.extension() == extension) found.push_back(file);
    }
    return found;
  }

  // Returns the tool's version and its report.
  [[nodiscard]] std::pair<std::string, std::string> run(const char* script, const fs::path& build,
                                                        Words arguments) const {
    const fs::path& folder = scratch_.root();
    arguments.insert(arguments.begin(), folder);
    const auto shell = ChildProcess::shell(
        {fmt::format("cd \"$1\" && shift && exec >report 2>errors || exit{}", script), arguments});
    if (!shell) throw std::runtime_error("cannot start a shell for gcov or llvm-cov");
    shell->wait();
    if (shell->status() != 0) {
      const Words said = split(text_of(read_file(folder / "errors", largest_report)), "\n");
      throw std::runtime_error(fmt::format(
          "cannot read the coverage of {}: {}; put the gcov or llvm-cov of its compiler first on "
          "PATH",
          quoted(build.native()), said.empty() ? "the tool failed" : printable(said.front())));
    }
    const std::string text(text_of(read_file(folder / "report", largest_report)));
    const std::size_t end = std::min(text.find('\n'), text.size());
    return {printable(text.substr(0, end)), text.substr(end)};
  }

 private:
  executor_support::Scratch scratch_{Target{}};
};

// Returns the modules that the runs have loaded.
std::vector<Module> run_for_counts(ReplaySetup setup, std::span<const Find> finds,
                                   const fs::path& counts) {
  Target& target = setup.target;
  target.check_heap = false;
  target.writable.push_back(counts);
  target.environment.insert(target.environment.end(),
                            {"GCOV_PREFIX=" + counts.native(), "GCOV_PREFIX_STRIP=0",
                             "LLVM_PROFILE_FILE=" + (counts / "%m.profraw").native()});
  SecondReplay replay(setup);
  for (const Find& find : finds) {
    if (!find.said_to_crash && !find.crashes) replay.run(find);
  }
  return replay.modules();
}

// llvm-cov reads only the modules that it is given, where gcov finds them through their counts.
Words llvm_objects(const std::string& build, const std::vector<Module>& modules) {
  Words objects = {build};
  for (const Module& module : modules) {
    std::error_code absent;
    if (!fs::is_regular_file(module.path, absent) || fs::equivalent(module.path, build)) continue;
    if (binary::ElfFile(module.path).section("__llvm_prf_cnts")) {
      objects.push_back("-object=" + module.path);
    }
  }
  return objects;
}

// gcov wants the compiler's notes beside each file of counts.
void link_notes(const Words& files, const fs::path& counts) {
  for (const std::string& file : files) {
    const fs::path link = fs::path(file).replace_extension(".gcno");
    const fs::path notes = "/" / link.lexically_relative(counts);
    if (!fs::exists(notes)) {
      throw std::runtime_error(fmt::format(
          "gcov needs {}; keep the folder in which the program was built", quoted(notes.native())));
    }
    fs::create_symlink(notes, link);
  }
}

// A pattern names the end of a file's path, or of one of its folders.
bool is_source(const Word& pattern, const std::string& path) {
  const std::string plain = fs::path(pattern.text).lexically_normal();
  std::string whole = plain.starts_with('/') ? plain : "*/" + plain;
  if (whole.ends_with('/')) whole.pop_back();
  return fnmatch(whole.c_str(), path.c_str(), FNM_LEADING_DIR) == 0;
}

SourceCoverage count_sources(const SourceFiles& files, const std::vector<Word>& sources) {
  for (const Word& pattern : sources) {
    const auto matches = [&](const auto& file) { return is_source(pattern, file.first); };
    if (std::ranges::any_of(files, matches)) continue;
    throw ExperimentError(
        pattern.line,
        fmt::format("{} matches none of the coverage build's sources, such as {}; give the end of "
                    "a path",
                    quoted(pattern.text), quoted(files.begin()->first)));
  }
  SourceCoverage sum;
  for (const auto& entry : files) {
    const auto& [path, file] = entry;
    const auto matches = [&](const Word& pattern) { return is_source(pattern, entry.first); };
    const bool is_system = path.starts_with("/usr/include/") || path.starts_with("/usr/lib/");
    if (sources.empty() ? is_system : std::ranges::none_of(sources, matches)) continue;
    sum.lines_total += file.lines.size();
    sum.branches_total += file.branches.size();
    for (const auto& [number, has_run] : file.lines) sum.lines += has_run ? 1 : 0;
    for (const auto& [place, has_run] : file.branches) sum.branches += has_run ? 1 : 0;
  }
  return sum;
}

}  // namespace

MeasuredCoverage source_coverage_of(const Subject& subject, const ReplaySetup& setup,
                                    std::span<const Find> finds) {
  const CountsFolder counts;
  const ReplaySetup other = setup.with(subject.coverage.text);
  const std::vector<Module> modules = run_for_counts(other, finds, counts.path());

  const std::string& build = other.target.command.front();
  SourceFiles files;
  std::string tool;
  std::string report;
  if (const Words data = counts.files(".gcda"); !data.empty()) {
    link_notes(data, counts.path());
    std::tie(tool, report) = counts.run(gcov_script, build, data);
    files = read_gcov_report(report);
  } else if (!counts.files(".profraw").empty()) {
    std::tie(tool, report) = counts.run(llvm_script, build, llvm_objects(build, modules));
    files = read_lcov_report(report);
  }
  if (files.empty()) {
    throw std::runtime_error(fmt::format(
        "{} wrote no coverage; it has to exit by itself, and be built with gcc --coverage or clang "
        "-fprofile-instr-generate -fcoverage-mapping",
        quoted(subject.coverage.text)));
  }
  return {count_sources(files, subject.sources), tool};
}

}  // namespace braid::ablate
