#include <braid/executors/qemu/detail/reference.hpp>

#include <iomanip>
#include <sstream>

#include <braid/base/error.hpp>
#include <braid/executors/qemu/qemu_executor.hpp>

namespace braid::detail {
namespace {

// The reference has the target's options, and its arguments too unless it is given its own.
Settings settings_for(const std::string& command, Settings settings) {
  std::vector<std::string> words;
  std::istringstream text(command);
  for (std::string word; text >> std::quoted(word);) words.push_back(word);
  if (words.empty()) {
    throw UsageError("name the second program, as in: --against 'gojq . @@' -- jq . @@");
  }
  Target& target = settings.target;
  if (words.size() == 1)
    words.insert(words.end(), target.command.begin() + 1, target.command.end());
  target.command = std::move(words);
  target.argv0.clear();
  target.cover.clear();
  settings.cmplog.clear();
  return settings;
}

}  // namespace

struct Reference::Running {
  Running(const Session& outer, const std::string& command)
      : target(outer.settings.target),
        settings(settings_for(command, outer.settings)),
        session{settings,
                [&outer](const std::string& line) { outer.notice("the reference: " + line); },
                outer.should_stop} {}

  const Target& target;
  Settings settings;
  Session session;
  QemuExecutor<EdgeObserver, OutputObserver> executor{{}, {}};
  Work most_work = work_per_millisecond;  // Of any run that has ended in time.
  EdgeSet hang_edges;
};

Reference::Reference() = default;
Reference::Reference(Reference&&) noexcept = default;
Reference& Reference::operator=(Reference&&) noexcept = default;
Reference::~Reference() = default;

void Reference::declare(Declarations& declarations) {
  declarations.option({"--against", "PROGRAM", "The reference, perhaps with arguments of its own"},
                      command_);
}

void Reference::start(const Session& session) {
  running_ = std::make_unique<Running>(session, command_);
  running_->executor.configure({.no_affinity = true});  // It shares the target's core.
  running_->executor.start(running_->session);
}

void Reference::verify() { running_->executor.verify(); }

ReferenceObserver Reference::run(ByteView input) {
  auto& executor = running_->executor;
  running_->settings.target.adopt_seed_survey(running_->target);
  const EdgeObserver& edges = executor.parts.get<EdgeObserver>();
  // A run that is far longer than any before, on the edges of a known hang, is not waited for.
  constexpr Work patience = 10;
  Execution ending = executor.run(input, patience * running_->most_work);
  if (ending.outcome == Outcome::timeout) {
    if (running_->hang_edges.contains_all(edges.coverage()))
      return {{Outcome::stopped, 0, ending.work}};
    ending = executor.run(input, unlimited_work);
  }
  if (ending.outcome == Outcome::timeout) {
    running_->hang_edges.insert(edges.coverage());
    // Cold code or a busy machine can cause one time-out. If it exits with more time, its output
    // has not been seen, so there is nothing to compare.
    ending = executor.run_fresh(input);
    if (!ending.failed()) return {};
  } else {
    running_->most_work = std::max(running_->most_work, ending.work);
  }
  return {ending, executor.parts.get<OutputObserver>(), edges.coverage()};
}

}  // namespace braid::detail
