#include <algorithm>

#include <fmt/format.h>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>

#include "report/coverage/exports.hpp"

namespace braid::report {
namespace {

// Code that is compiled more than once, as a header's is, was reached if any copy was.
struct SourceFile {
  struct Function {
    unsigned line = 0;
    bool reached = false;
  };

  std::map<unsigned, bool> lines;
  std::map<std::string, Function> functions;
};

using Sources = std::map<std::string, SourceFile>;

// lcov wants the mangled name, without commas. "parse.cold" and "parse.part.0" belong to "parse".
std::string name_of(const binary::Function& function) {
  std::string name = printable(function.mangled.empty() ? function.name : function.mangled);
  std::ranges::replace(name, ',', '_');
  return name.substr(0, name.find('.', 1));
}

// Returns whether it has line information.
bool add_module(const ModuleCode& code, Sources& sources) {
  const auto statements = code.file.statements();
  for (const auto& [file, all] : statements) {
    std::map<unsigned, bool>& lines = sources[file].lines;
    for (const auto [offset, line] : all) lines[line] |= code.graph.executed(offset);
  }
  for (const binary::Function& function : code.file.functions()) {
    const std::vector<binary::SourceFrame> frames = code.file.frames_at(function.begin);
    if (frames.empty() || frames.back().line == 0 || !sources.contains(frames.back().file))
      continue;
    SourceFile::Function& known = sources[frames.back().file].functions[name_of(function)];
    known.line = std::min(frames.back().line, known.line != 0 ? known.line : ~0U);
    known.reached |= code.graph.executed(function.begin);
  }
  return !statements.empty();
}

std::string record_of(const std::string& path, const SourceFile& file) {
  std::string text = fmt::format("TN:\nSF:{}\n", printable(path));
  std::size_t reached = 0;
  for (const auto& [name, function] : file.functions) {
    text += fmt::format("FN:{},{}\n", function.line, name);
  }
  for (const auto& [name, function] : file.functions) {
    text += fmt::format("FNDA:{:d},{}\n", function.reached, name);
    reached += function.reached ? 1 : 0;
  }
  text += fmt::format("FNF:{}\nFNH:{}\n", file.functions.size(), reached);
  for (const auto& [line, hit] : file.lines) text += fmt::format("DA:{},{:d}\n", line, hit);
  return text + fmt::format("LF:{}\nLH:{}\nend_of_record\n", file.lines.size(),
                            std::ranges::count(std::views::values(file.lines), true));
}

}  // namespace

std::string as_lcov(const ExecutedCode& executed) {
  Sources sources;
  std::vector<std::string> bare;
  for (const ModuleCode& code : executed.modules()) {
    if (!add_module(code, sources)) bare.push_back(printable(code.module.name));
  }
  if (sources.empty()) {
    throw UsageError(fmt::format(
        "no covered module has line information ({}); build the target with -g, install its debug "
        "symbols, or use --format drcov",
        fmt::join(bare, ", ")));
  }
  if (!bare.empty()) {
    fmt::print(stderr, "Left out, for lack of line information: {}\n", fmt::join(bare, ", "));
  }
  std::string text;
  for (const auto& [path, file] : sources) text += record_of(path, file);
  return text;
}

}  // namespace braid::report
