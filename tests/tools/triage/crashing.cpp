#include "tools/triage/crashing.hpp"

#include <algorithm>

#include <doctest/doctest.h>

namespace braid::test {
namespace {

Target running(const std::string& program, Target target) {
  target.command = {program};
  target.timeout_ms = 60'000;
  return target;
}

}  // namespace

std::string triage_target(const std::string& cpu, const std::string& name) {
  return target("triage/" + cpu + "/" + name);
}

Crashing::Crashing(const std::string& program, Target target)
    : name_(std::filesystem::path(program).filename()),
      twin_(program.ends_with(".full") ? program : program + ".full") {
  runner_.start(running(program, std::move(target)));
}

Replayer::Run Crashing::run(std::string_view input) { return runner_.run(view_of(input)); }

Crash Crashing::crash(std::string_view input) {
  const Replayer::Run result = run(input);
  REQUIRE(name_of(result.outcome) == "crash");
  return result.crash != nullptr ? *result.crash : Crash{};
}

std::string Crashing::function_at(CodeLocation location) const {
  const std::vector<Module> modules = runner_.modules();
  const auto module = std::ranges::find(modules, module_of(location), &Module::id);
  if (module == modules.end() || module->name != name_) return {};
  const binary::Function* function = twin_.function_at(offset_of(location));
  return function != nullptr ? function->name.substr(0, function->name.find('.')) : "?";
}

std::string Crashing::functions_of(const Stack& stack) const {
  std::string names;
  for (const Frame& frame : stack) {
    if (frame.in_runtime) continue;
    const std::string name = function_at(frame.location);
    names += names.empty() ? name : ' ' + name;
    if (name == "main") break;
  }
  return names;
}

}  // namespace braid::test
