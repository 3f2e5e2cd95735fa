#include "minimise/replayer.hpp"

#include <variant>

#include <braid/executors/fork_server/afl_program.hpp>
#include <braid/executors/fork_server/fork_server_executor.hpp>
#include <braid/executors/qemu/qemu_executor.hpp>

#include "support/tool_session.hpp"

namespace braid {
namespace {

using Emulated = QemuExecutor<EdgeObserver>;
using Native = ForkServerExecutor<EdgeObserver>;

}  // namespace

struct Replayer::Running {
  explicit Running(const Target& target) : tool(target) {}

  ToolSession tool;
  std::variant<Emulated, Native> executor{std::in_place_type<Emulated>, EdgeObserver{}};
};

Replayer::Replayer() = default;
Replayer::~Replayer() = default;

// Which executor it will be is known only once the flags have been read, so they are kept for it.
void Replayer::declare(Declarations& declarations) {
  declarations.option({"-Q", "", "Use the emulator even if the target has a fork server"},
                      emulate_);
  Emulated model{EdgeObserver{}};
  Declarations own;
  model.declare(own);
  for (const Declarations::Option& option : own.options()) {
    declarations.option(option.flag, [this, names = option.flag.names](const std::string& value) {
      flags_[names] = value;
    });
  }
}

void Replayer::start(const Target& target) {
  stop();
  running_ = std::make_unique<Running>(target);
  if (!emulate_ && has_fork_server(target)) running_->executor.emplace<Native>(EdgeObserver{});
  const auto start = [&](auto& executor) {
    Declarations own;
    executor.declare(own);
    for (const Declarations::Option& option : own.options()) {
      if (flags_.contains(option.flag.names)) option.read(flags_.at(option.flag.names));
    }
    executor.start(running_->tool.session());
  };
  std::visit(start, running_->executor);
}

void Replayer::stop() { running_.reset(); }

Replayer::Run Replayer::run(ByteView input) {
  const auto run = [&](auto& executor) {
    const Execution execution = executor.run(input, unlimited_work);
    running_->tool.check_interrupt();
    return Run{execution, executor.parts.template get<EdgeObserver>().coverage()};
  };
  return std::visit(run, running_->executor);
}

Execution Replayer::run_fresh(ByteView input) {
  return std::visit([&](auto& executor) { return executor.run_fresh(input); }, running_->executor);
}

void Replayer::verify() {
  std::visit([](auto& executor) { executor.verify(); }, running_->executor);
}

std::vector<std::string> Replayer::covered_files() const {
  std::vector<std::string> files;
  if (const Emulated* emulated = std::get_if<Emulated>(&running_->executor)) {
    for (const Module& module : emulated->modules()) {
      if (module.covered && !module.path.starts_with('[')) files.push_back(module.path);
    }
  }
  return files;
}

}  // namespace braid
