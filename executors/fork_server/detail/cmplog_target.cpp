#include <braid/executors/fork_server/detail/cmplog_target.hpp>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>

namespace braid::detail {
namespace {

// As for afl-fuzz, "0" stands for the target itself.
Settings settings_for_cmplog(Settings settings, int segment) {
  if (settings.cmplog != "0") settings.target.command.front() = settings.cmplog;
  settings.target.environment.push_back(fmt::format("__AFL_CMPLOG_SHM_ID={}", segment));
  if (has_fork_server(settings.target)) return settings;
  throw UsageError(
      fmt::format("-c {} has no fork server; build it with AFL_LLVM_CMPLOG=1 afl-clang-fast",
                  quoted(settings.cmplog)));
}

}  // namespace

CmpLogTarget::CmpLogTarget(const Session& outer)
    : outer_target_(outer.settings.target),
      settings_(settings_for_cmplog(outer.settings, memory_.id())),
      session_{settings_, outer.notice, outer.should_stop},
      target_(session_, {.no_affinity = true}, restarts_),
      map_({memory_.as<std::uint8_t>(), CmpLogMap::size}, target_.offer().is_new_form) {}

void CmpLogTarget::log(ByteView input, const ComparisonRequests& requests, RunRecord& run) {
  constexpr std::uint64_t runs_before_warning = 2;
  settings_.target.adopt_seed_survey(outer_target_);
  map_.clear();
  std::ignore = target_.run(input, target_.setup().limits());
  map_.read(requests, run);
  has_logged_ = has_logged_ || !run.comparisons.empty() || !run.calls.empty();
  if (!has_logged_ && ++runs_without_log_ == runs_before_warning) {
    session_.notice(fmt::format(
        "warning: -c {} has logged no comparison so far; build it with AFL_LLVM_CMPLOG=1",
        quoted(settings_.cmplog)));
  }
}

}  // namespace braid::detail
