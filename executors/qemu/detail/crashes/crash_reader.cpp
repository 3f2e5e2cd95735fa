#include <braid/executors/qemu/detail/crashes/crash_reader.hpp>

#include <braid/executors/detail/checked_records.hpp>
#include <braid/executors/qemu/detail/crashes/blame.hpp>
#include <braid/executors/qemu/detail/crashes/sanitizer_report.hpp>

namespace braid::detail {
namespace {

using binary::UnwoundFrame;
using protocol::Crasher;

constexpr std::size_t most_frames = 64;
constexpr std::size_t most_frames_of_recursion = 512;

// A parent that aborts or raises a signal after its child has crashed is only passing the crash on.
bool may_pass_on(const Crash& parent) {
  return parent.cause != FindingKind::sanitizer &&
         (parent.kind == CrashKind::abort || parent.kind == CrashKind::signal);
}

// One of Braid's own limits had refused the run something, so the crash is not the target's bug.
bool was_provoked(const SharedChannel& channel, const protocol::Job& job, Crasher who) {
  return job.over_quota && (!job.crash_claims.finished(who) ||
                            checked(channel->crash_record(job, who).fault.over_quota));
}

template <std::size_t Capacity>
binary::Unwinder unwinder_for(binary::AddressSpace& space,
                              const protocol::StackCopy<Capacity>& copy) {
  const std::size_t size = copy.size;
  return {space, copy.registers, copy.start, {copy.bytes.data(), std::min(size, Capacity)}};
}

// The place of a return whose address an overflow has changed. Runtimes and coroutines stray on
// purpose, the latter to the start of a function.
std::optional<binary::CodePlace> smashed_return(binary::AddressSpace& space, protocol::Jump stray) {
  const std::optional<binary::CodePlace> from = space.find(stray.from);
  const std::optional<binary::CodePlace> to = space.find(stray.to);
  if (!from || !to || from->site().in_runtime || !from->site().go_function.empty()) return {};
  if (to->file->code_at(to->offset(), false).segment.empty()) return {};
  // Padding and start-up code are in no function. But where none is known, any place may start one.
  const binary::Function* function = to->function();
  const bool may_be_start =
      function != nullptr ? to->offset() == function->begin : from->function() == nullptr;
  return may_be_start ? std::nullopt : from;
}

}  // namespace

void CrashReader::read_mappings(const SharedChannel& channel, const protocol::CrashRecord& record) {
  const auto path_of = [modules = channel->modules.filled()](std::uint32_t id) {
    const auto module = std::ranges::find(modules, id, &protocol::Module::id);
    return module != modules.end() ? module->path.get() : std::string_view();
  };
  const auto count = std::min<std::size_t>(record.mapping_count, record.mappings.size());
  space_.assign(record.machine, {record.mappings.data(), count}, record.anonymous_module, path_of);
}

const Crash* CrashReader::judge(const SharedChannel& channel, const protocol::Job& job,
                                Execution& execution) {
  if (execution.outcome == Outcome::stopped) return nullptr;
  const bool signalled = execution.outcome == Outcome::crash;
  std::optional<Crash> crash = read(channel, job, Crasher::main);
  if (!crash && signalled) {
    crash.emplace().signal = execution.code;
  } else if (!crash && execution.outcome == Outcome::exit &&
             std::ranges::count(crash_exit_codes_, static_cast<unsigned>(execution.code)) > 0) {
    crash.emplace().cause = FindingKind::exit_status;
    crash->status = execution.code;
  }
  if (!crash || ((may_pass_on(*crash) || was_provoked(channel, job, Crasher::main)) &&
                 !was_provoked(channel, job, Crasher::child))) {
    if (std::optional<Crash> child = read(channel, job, Crasher::child)) crash = std::move(child);
  }
  if (!crash) {
    execution.has_strayed = is_smashed(job.stray_return);
    return nullptr;
  }
  if (was_provoked(channel, job, crash->in_child ? Crasher::child : Crasher::main)) {
    execution = {Outcome::out_of_memory, 0, execution.work};
    return nullptr;
  }

  crash_ = std::move(*crash);
  if (!signalled || crash_.in_child) execution.code = crash_.signal;
  execution.outcome = Outcome::crash;
  execution.kind = crash_.cause;
  execution.status = static_cast<std::uint8_t>(crash_.status);
  execution.in_child = crash_.in_child;
  execution.group = crash_.group();
  execution.has_strayed = crash_.kind == CrashKind::execute;
  return &crash_;
}

// A run may survive a smashed return, by landing in other code. Runtimes stray like that on
// purpose, but from the start, whereas nearly every overflow leads to a wild address.
bool CrashReader::is_smashed(protocol::Jump stray) {
  return stray.from != 0 && was_wild_first_.try_emplace(stray.from, false).first->second &&
         smashed_return(space_, stray);
}

const Stack* CrashReader::read_hang(const SharedChannel& channel, const protocol::Job& job) {
  if (!job.crash_claims.finished(Crasher::hang)) return nullptr;
  const protocol::CrashRecord& record = channel->crash_record(job, Crasher::hang);
  // On a busy machine, a run that computes may be killed before it can say where. Its record is
  // then that of some earlier call, which might have blocked but has not.
  const bool is_stale = job.ending.load().outcome == Outcome::timeout && job.work != record.work &&
                        !job.crash_claims.claimed(Crasher::hang) &&
                        !job.crash_claims.passed(protocol::Milestone::started_child);
  if (is_stale) return nullptr;
  read_mappings(channel, record);
  hang_ = stack_of(unwinder_for(space_, record.stack).from_instruction(most_frames),
                   CrashKind::signal, space_.machine());
  return &hang_;
}

std::optional<Crash> CrashReader::read(const SharedChannel& channel, const protocol::Job& job,
                                       Crasher who) {
  if (!job.crash_claims.finished(who)) return std::nullopt;
  const protocol::CrashRecord& record = channel->crash_record(job, who);
  const protocol::Fault fault = record.fault;
  read_mappings(channel, record);
  if (fault.cause == FindingKind::panic && exited_by_call(record.at_exit)) return std::nullopt;

  Crash crash;
  crash.cause = fault.cause <= FindingKind::exit_status ? fault.cause : FindingKind::signal;
  crash.signal = fault.signal;
  crash.status = fault.status;
  crash.in_child = who == Crasher::child;
  crash.kind = fault.kind <= CrashKind::invalid_free ? fault.kind : CrashKind::signal;
  crash.variant = fault.source;
  if (fault.has_address != 0) crash.address = fault.address;
  if (crash.kind == CrashKind::execute) was_wild_first_.try_emplace(fault.jump, true);

  const bool may_be_aftermath = crash.cause == FindingKind::signal && !is_heap_error(crash.kind);
  if (const auto place =
          may_be_aftermath ? smashed_return(space_, fault.stray_return) : std::nullopt) {
    crash.kind = CrashKind::execute;
    crash.address = fault.stray_return.to;
    const UnwoundFrame frame{*place, &place->site(), false};
    blame(crash, {&frame, 1}, 0, space_.machine(), helpers_);
    return crash;
  }

  const std::size_t limit =
      crash.kind == CrashKind::stack_overflow ? most_frames_of_recursion : most_frames;
  binary::Unwinder unwinder = unwinder_for(space_, record.stack);
  const std::vector<UnwoundFrame> frames = crash.kind == CrashKind::execute
                                               ? unwinder.from_wild_jump(fault.jump, limit)
                                               : unwinder.from_instruction(limit);
  const bool aborted = crash.cause == FindingKind::signal && crash.kind == CrashKind::abort;
  const std::string words =
      aborted && checked(record.has_sanitizer) ? record.error_output.end() : "";
  const std::size_t reporting = aborted ? frames_of_report(frames, words, space_) : 0;
  if (reporting > 0) crash.cause = FindingKind::sanitizer;
  blame(crash, frames, reporting, space_.machine(), helpers_);
  crash.stack.resize(std::min(crash.stack.size(), most_frames));

  if (fault.has_block != 0) {
    const protocol::BlockRecord& block = record.block;
    crash.block = {block.address, block.size, read_sample(block.allocated),
                   read_sample(block.freed)};
  }
  return crash;
}

// Rust's runtime ends a panic by returning from `main`, so a program that calls `exit` itself has
// caught its panic. This can be told only if the C library's frames are recognised.
bool CrashReader::exited_by_call(const protocol::StackSample& at_exit) {
  if (at_exit.registers.pc == 0) return false;
  const std::vector<UnwoundFrame> frames =
      unwinder_for(space_, at_exit).from_instruction(most_frames);
  const auto is_own = [](const UnwoundFrame& frame) { return !frame.site->in_runtime; };
  const auto certain_end = std::ranges::find(frames, true, &UnwoundFrame::guessed);
  return !is_own(frames.front()) && std::any_of(frames.begin(), certain_end, is_own);
}

Stack CrashReader::read_sample(const protocol::StackSample& sample) {
  return stack_of(unwinder_for(space_, sample).from_return(most_frames), CrashKind::signal,
                  space_.machine());
}

}  // namespace braid::detail
