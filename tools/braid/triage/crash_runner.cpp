#include "triage/crash_runner.hpp"

#include <braid/executors/qemu/qemu_executor.hpp>

namespace braid {

struct CrashRunner::Running {
  QemuExecutor<CrashObserver> executor{CrashObserver{}};
};

CrashRunner::CrashRunner(const Session& session) : running_(std::make_unique<Running>()) {
  running_->executor.start(session);
}

CrashRunner::~CrashRunner() = default;

CrashRunner::Result CrashRunner::run(ByteView input, Work limit) {
  Result result{running_->executor.run(input, limit), std::nullopt};
  if (const Crash* crash = running_->executor.parts.get<CrashObserver>().crash()) {
    result.crash = *crash;
  }
  return result;
}

void CrashRunner::verify() { running_->executor.verify(); }

std::vector<Module> CrashRunner::modules() const { return running_->executor.modules(); }

}  // namespace braid
