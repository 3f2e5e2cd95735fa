#include "cluster/model_node.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include <braid/base/files.hpp>

namespace braid::test {
namespace {

namespace fs = std::filesystem;

bool is_crash(ByteView input) { return text_of(input).starts_with("crash"); }

std::vector<EdgeHit> hits_of(ByteView input) {
  const std::string_view text = text_of(input);
  std::vector<EdgeHit> hits;
  for (const char* next = text.begin(); next != text.end(); ++next) {
    std::uint16_t edge = 0;
    const auto [end, error] = std::from_chars(next, text.end(), edge);
    if (error == std::errc{}) hits.push_back({edge, 1});
    if (end == text.end() || *end != ',') break;
    next = end;
  }
  return hits;
}

}  // namespace

ModelNode::ModelNode(const fs::path& directory, const Flags& flags, std::uint64_t max_len)
    : session_{settings_, [this](const std::string& line) { notices.push_back(line); }, {}} {
  settings_.output = directory;
  settings_.target.command = {"model"};
  settings_.target.max_len = max_len;
  for (auto [folder, count] : {std::pair{"queue", &entry_files_}, {"crashes", &crash_files_}}) {
    fs::create_directories(directory / folder);
    for (const auto& file : fs::directory_iterator(directory / folder)) {
      learn(read_file(file, Target::largest_max_len));
      ++*count;
    }
  }

  cluster_.declare(declarations_);
  for (const auto& [flag, value] : flags) declarations_.give(flag, value);
  cluster_.start(session_);
}

std::string ModelNode::status() {
  Status status;
  cluster_.report(status);
  return status.facts.empty() ? "" : status.facts.front().second;
}

std::uint64_t ModelNode::counter(std::string_view name) {
  std::ignore = status();
  return *std::ranges::find(declarations_.counters(), name, &Declarations::Counter::name)->value;
}

ModelNode::Run ModelNode::import(ByteView input, const Provenance& from) {
  last_hits_ = hits_of(input);
  Run run{is_crash(input) ? Outcome::crash : Outcome::exit, last_hits_, {}};
  if (!learn(input)) return run;
  if (stores_imports) keep(input, from.text);
  if (run.outcome == Outcome::exit) run.added = 0;
  return run;
}

// Returns whether anything about the input is new.
bool ModelNode::learn(ByteView input) {
  if (is_crash(input)) return crashes.emplace(text_of(input)).second;
  const std::size_t before = edges.size();
  for (const EdgeHit hit : hits_of(input)) {
    if (edges.insert(hit.edge).second && on_new_edge) on_new_edge(hit.edge);
  }
  return edges.size() > before;
}

void ModelNode::keep(ByteView input, const std::string& label) {
  learn(input);
  const fs::path directory = settings_.output;
  const std::string name = is_crash(input)
                               ? fmt::format("crashes/id:{:06},sig:06,{}", crash_files_++, label)
                               : fmt::format("queue/id:{:06},{}", entry_files_++, label);
  write_file(directory / ".draft", input);
  fs::rename(directory / ".draft", directory / name);
}

}  // namespace braid::test
