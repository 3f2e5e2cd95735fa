#include "support/harness.hpp"

namespace braid::test {

Harness::Harness(const Words& words, bool translates_fast)
    : session{settings, [this](const std::string& line) { notices.append(line).append("\n"); },
              [this] { return should_stop(); }} {
  Declarations declarations;
  declare_target_options(declarations, settings.target);
  executor.declare(declarations);
  if (!translates_fast) declarations.disable("fast-translation");
  std::vector<const char*> argv = {"harness", "--no-affinity"};
  for (const std::string& word : words) argv.push_back(word.c_str());
  settings.target.command =
      read_command_line(static_cast<int>(argv.size()), argv.data(), {}, declarations).value();
  executor.start(session);
}

std::string Harness::ending(std::string_view input) {
  const Execution execution = run(input);
  return std::string(name_of(execution.outcome)).append(" ").append(std::to_string(execution.code));
}

std::map<Edge, int> Harness::edges() {
  std::map<Edge, int> taken;
  for (const EdgeHit hit : executor.parts.get<EdgeObserver>().coverage()) {
    taken[executor.edge(hit.edge)] = static_cast<int>(hit.bucket);
  }
  return taken;
}

std::string Harness::status_facts() const {
  Status status;
  executor.report(status);
  return status.facts.at(0).second;
}

}  // namespace braid::test
