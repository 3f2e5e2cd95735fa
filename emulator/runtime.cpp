// The snapshot, and the start and the end of each run.
#include <braid/emulator/runtime.hpp>

#include <utility>

#include <braid/emulator/instrument/edges.hpp>
#include <braid/emulator/kernel/execute.hpp>
#include <braid/emulator/snapshot/supervisor.hpp>

namespace braid::runtime {

thread_local FaultHandler Runtime::fault_handler;
thread_local std::optional<bool> Runtime::hang_due;

Runtime::Runtime(protocol::Channel& channel, int channel_id, std::string_view heritage)
    : channel_(channel),
      channel_id_(channel_id),
      config_(channel.config),
      first_emulator_(heritage.empty()) {
  if (!first_emulator_) world_ = from_hex<World>(heritage);
  if (config_.check_heap) {
    heap_ = std::make_unique<heap::Checker>(channel, modules_, memory_.snapshot(), tracer_);
  }
}

void Runtime::start_program() {
  files_.start_program(first_emulator_);
  memory_.resize_stack(world_.stack_limit.bytes());
  if (world_.role != Role::searching) {
    irreversible_ = true;
    bridge_use_atomics(true);
    paths_.stop_remembering();
    memory_.limit_growth(config_.memory_limit);
    memory_.meter().start_process(world_.role == Role::main);
    if (heap_) heap_->arm(config_.memory_limit);
    comparisons_.start_run(jobs_.current());
    probes_.join_run(jobs_.current());
  } else if (config_.argument_sizes[0] != 0) {
    entry_point_ = bridge_entry_point();
    if (bridge_program_counter() == entry_point_) take_snapshot();
  }
}

void Runtime::at_safe_point() {
  if (snapshot_due_) take_snapshot();
  if (hang_due) end_with_hang();
  if (!run_over_) return;
  restore();
  jobs_.finish();
  jobs_.await_next();
  if (jobs_.fresh()) _exit(0);  // It is for the next worker.
  start_run();
}

// Before anything that a run must see afresh, or that a worker could not inherit.
bool Runtime::is_snapshot_point(const Syscall& call, const Traits& traits) {
  if (traits.unshareable || files_.input().touched_by(call, traits)) return true;
  // A log is often opened before a slow start-up. Runs discard what they write to it.
  return FileJournal::concerns(call, traits) && !opens_log(open_flags(call).value_or(0));
}

void Runtime::take_snapshot() {
  snapshot_due_ = false;
  entry_point_ = 0;
  bridge_save_state();
  files_.take_snapshot();
  if (heap_) heap_->take_snapshot(config_.memory_limit);
  modules_.take_snapshot();
  memory_.limit_growth(config_.memory_limit);
  memory_.meter().take_snapshot();
  collect_hits(channel_.edge_table, {});  // Start-up is the same for every input.

  restorable_ = Supervisor(channel_, config_, jobs_, files_).serve();

  forked_from_snapshot_ = true;
  world_.role = Role::main;
  world_.identity.become_main_process();
  at_snapshot_ = world_;
  signals_.take_snapshot();
  memory_.meter().start_worker();
  if (restorable_) memory_.watch();
  jobs_.await_next();
  if (jobs_.fresh() && std::exchange(restorable_, false)) memory_.abandon();
  start_run();
}

void Runtime::start_run() {
  jobs_.start_clock();
  ByteView input = jobs_.input();
  tracer_.start_run(jobs_.current(), input);
  if (channel_.control.input_precedes_children || config_.argument_sizes[0] != 0) {
    jobs_.current().crash_claims.pass(protocol::Milestone::touched_input);
  }
  give_arguments(input);
  files_.start_run(input);
  guard_.start_run();
  signals_.start_run();
  world_.clock.start_run();
  comparisons_.start_run(jobs_.current());
  probes_.start_run(jobs_.current());
  bridge_refuel();
}

// Each takes a fixed share of the front of the input, and overwrites a placeholder of that size.
void Runtime::give_arguments(ByteView& input) {
  const auto& sizes = config_.argument_sizes;
  const auto count = static_cast<unsigned>(std::ranges::find(sizes, 0U) - sizes.begin());
  for (unsigned index = 0; index < count; ++index) {
    const ByteView share = input.first(std::min<std::size_t>(sizes[index], input.size()));
    input = input.subspan(share.size());
    std::uint8_t* const argument = host_bytes(bridge_argument_from_end(count - 1 - index));
    std::fill(std::copy(share.begin(), std::ranges::find(share, 0), argument),
              argument + sizes[index], 0);
    tracer_.mark_argument(bridge_guest_address(argument), share);
  }
}

// If the worker can be restored, this returns, and the next safe point does that.
void Runtime::end_run(Outcome outcome, int code, bool by_clock) {
  if (run_over_) return;
  memory_.check_usage();
  protocol::Job& job = jobs_.current();
  if (outcome == Outcome::crash) record_crash(code);
  job.end(outcome, code, by_clock);
  job.work += bridge_fuel_used();
  if (restorable_ && !memory_.snapshot().watching()) job.irreversible.set("too many pages changed");
  if (!restorable_ || !memory_.snapshot().watching()) _exit(0);
  run_over_ = true;
}

void Runtime::restore() {
  signals_.restore();
  const bool files_changed = files_.restore();
  if (files_changed) paths_.forget();
  if (!memory_.restore(files_changed)) _exit(0);
  if (heap_) heap_->restore();
  bridge_restore_state();
  world_ = at_snapshot_;
  forget_crashes();
  run_over_ = false;
  jobs_.current().restored = true;
}

void Runtime::become_irreversible(std::string_view cause) {
  if (world_.role == Role::searching || std::exchange(irreversible_, true)) return;
  restorable_ = false;
  jobs_.current().irreversible.set(cause);
  jobs_.expect_blocking();
  memory_.abandon();
  files_.abandon();
  paths_.stop_remembering();
  signals_.abandon();
}

void Runtime::count_work(Work work) {
  if (world_.role == Role::searching) return;
  protocol::Job& job = jobs_.current();
  job.work += work;
  const auto now = protocol::Clock::now();
  memory_.tick(now);
  if (job.work > job.work_limit) {
    time_out(false);
  } else if (now > channel_.control.started.load() + job.watch.stretch(jobs_.time_limit())) {
    time_out(true);
  } else if (tracer_.overflowed()) {
    end_run(Outcome::stopped, 0);
  }
  if (run_over_) bridge_request_safe_point();
}

void Runtime::compared(const Comparison& comparison) {
  if (!comparisons_.add(comparison)) return;
  end_run(Outcome::stopped, 0);
  bridge_abandon_block();
}

bool Runtime::may_cache_jump_to(Address target) {
  if (entry_point_ != 0 && target == entry_point_) {
    snapshot_due_ = true;
    bridge_request_safe_point();
  }
  fault_handler.check_stack();
  return fault_handler.signal() == 0;
}

void Runtime::report(const protocol::Translation& translation) {
  if (!forked_from_snapshot_) return;
  if (protocol::Translation* record = channel_.translations.claim()) *record = translation;
}

}  // namespace braid::runtime
