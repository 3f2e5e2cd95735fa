// The start of a run, what translation asks for, and the analysis modes.
#include <braid/emulator/tracer/tracer.hpp>

namespace braid::runtime::tracer {
namespace {

// Blocks that share a counter back off a little early.
constexpr std::size_t block_counters = 1 << 14;

Address stack_slot(unsigned argument) {
  return bridge_stack_pointer() + (1 + argument) * bridge_word_size;
}

}  // namespace

Tracer::Thread Tracer::thread;

Tracer::Tracer(protocol::Channel& channel, const Modules& modules, Files& files)
    : shared_(channel.trace),
      processes_(channel.processes),
      modules_(modules),
      files_(files),
      code_(channel.quiet_names) {}

void Tracer::start_run(Run& run) {
  const protocol::Job& job = run.job;
  if (following_) stop();
  if (!job.watch.trace) return;
  if (!convention_) convention_ = calling_convention();
  following_ = true;
  techniques_ = job.watch.techniques;
  recorder_.start_run(run.input);
  tables_.start_run();
  vectors_.start_run(techniques_.checked);
  start_concretely();
}

// The trace goes on, but the new program has none of the input until it reads that itself.
void Tracer::leave_program() {
  code_.forget_mappings();
  if (!following_) return;
  recorder_.memory().clear();
  tables_.forget_addresses();
  start_concretely();
}

void Tracer::start_concretely() {
  symbolic_ = false;
  block_hits_.assign(block_counters, 0);
  thread.modes = {};
  thread.interrupted.clear();
  other_threads_.clear();
  *bridge_trace_cpu() = {};
  bridge_trace_with(trace_variant_concrete);
  if (!techniques_.modes) go_symbolic();
}

void Tracer::mark_argument(Address address, ByteView share_of_input) {
  if (!following_ || !claim_trace()) return;
  recorder_.mark_input(
      address, share_of_input.size(),
      static_cast<std::uint64_t>(share_of_input.data() - recorder_.input().data()));
  go_symbolic();
}

void Tracer::branch_on_emptiness(Address argument, unsigned position) {
  if (!following_) return;
  recorder_.query(trace::QueryKind::branch, eq(recorder_.load(argument, 8), 0U),
                  {modules_.location(bridge_entry_point() + position)});
}

// Each process counts the trace's expressions for itself, so only one can write them.
bool Tracer::claim_trace() {
  const pid_t own = processes_.records[processes_.turn % protocol::max_processes].id;
  pid_t& traced = processes_.common.traced;
  if (traced == 0) traced = own;
  if (traced != own) stop();
  return traced == own;
}

void Tracer::start_child() {
  if (processes_.common.traced != 0) stop();
}

void Tracer::stop() {
  following_ = false;
  bridge_trace_with(trace_variant_none);
}

bool Tracer::overflowed() {
  if (!following_ || !recorder_.full()) return false;
  shared_.overflowed = 1;
  return true;
}

CodeLocation Tracer::location(Address pc) { return code_.is_quiet(pc) ? 0 : modules_.location(pc); }

const Helper* Tracer::helper(std::string_view name, unsigned operands, unsigned pointers) {
  auto known = helpers_.find(name);
  if (known == helpers_.end()) {
    const HelperModel model = model_of_helper(name).value_or(HelperModel{});
    known = helpers_.emplace(name, Helper{name, operands, pointers, model}).first;
  }
  const Helper& helper = known->second;
  if (helper.model.lanes) return &helper;
  return helper.model.apply && (operands > 0 || helper.model.uses_state) ? &helper : nullptr;
}

void Tracer::go_symbolic() {
  symbolic_ = true;
  resume_mode(*bridge_trace_cpu());
}

void Tracer::resume_mode(TraceCpu& cpu) const {
  const Modes& modes = thread.modes;
  const bool in_concrete_call = modes.concrete.return_address != 0;
  cpu.awaited_return = (in_concrete_call ? modes.concrete : modes.quiet).return_address;
  bridge_trace_with(symbolic_ && !in_concrete_call ? trace_variant_symbolic
                                                   : trace_variant_concrete);
}

bool Tracer::is_still_quiet(TraceCpu& cpu) const {
  if (bridge_stack_pointer() <= thread.modes.quiet.stack_pointer) return true;
  thread.modes.quiet = {};  // An exception or a longjmp has left the function.
  resume_mode(cpu);
  return false;
}

Term Tracer::term(const TraceCpu& cpu, Register source) {
  return recorder_.term({source.value(), cpu.shadows[source.number]}, source.width);
}

Term Tracer::argument(const TraceCpu& cpu, unsigned position) {
  if (!convention_->arguments.empty()) return term(cpu, convention_->arguments[position]);
  const unsigned width = 8 * bridge_word_size;
  return recorder_.load(stack_slot(position), width, bridge_function_argument(position), width);
}

void Tracer::concretise_argument(TraceCpu& cpu, unsigned position) {
  if (convention_->arguments.empty()) {
    recorder_.memory().clear(stack_slot(position), bridge_word_size);
  } else {
    cpu.shadows[convention_->arguments[position].number] = 0;
  }
}

Address Tracer::vector_state() {
  return bridge_guest_address(bridge_cpu_state() + bridge_vector_state_offset());
}

bool Tracer::enter(TraceCpu& cpu, const Function& function) {
  using enum Function::Kind;
  if (!(function.kind == modelled ? techniques_.models : techniques_.modes)) return false;
  const Frame frame{bridge_return_address(), bridge_stack_pointer()};
  if (frame.return_address == 0) return false;
  Modes& modes = thread.modes;

  if (function.kind == modelled) {
    LibraryCall call{recorder_, site(cpu, location(frame.return_address)), {}};
    for (unsigned position = 0; Term & each : call.arguments) each = argument(cpu, position++);
    modes.prediction = function.model(call);
  } else if (function.kind == output) {
    modes.prediction = {};
  } else if (function.kind == allocator) {
    bool loses_size = false;
    for (unsigned position = 0; (function.sizes | 1) >> position != 0; ++position) {
      const bool is_size = (function.sizes >> position & 1) != 0;
      if (is_size) {
        const Term size = argument(cpu, position);
        loses_size |= size.symbolic();
        recorder_.query(trace::QueryKind::size, size, site(cpu, location(frame.return_address)));
      }
      concretise_argument(cpu, position);
    }
    if (loses_size) {
      recorder_.count_operation();
      recorder_.concretised("allocation size");
    }
  }

  const bool runs_concretely = function.kind == modelled || function.kind == output;
  if (runs_concretely) {
    modes.concrete = frame;
  } else if (frame.stack_pointer > modes.quiet.stack_pointer) {
    modes.quiet = frame;
  }
  resume_mode(cpu);
  return runs_concretely;
}

void Tracer::returned(TraceCpu& cpu) {
  Modes& modes = thread.modes;
  const Address stack_pointer = bridge_stack_pointer();
  // After a tail call, one return ends both frames. The return of a recursive call ends neither.
  const auto ends = [&](Frame& frame) {
    if (frame.return_address != cpu.awaited_return || stack_pointer < frame.stack_pointer) {
      return false;
    }
    frame = {};
    return true;
  };
  ends(modes.quiet);
  if (ends(modes.concrete)) {
    for (const Register each : convention_->scratch) cpu.shadows[each.number] = 0;
    recorder_.memory().clear(vector_state(), bridge_vector_state_size());
    const Register result = convention_->result;
    cpu.shadows[result.number] = modes.prediction.result(term(cpu, result)).id();
  }
  resume_mode(cpu);
}

}  // namespace braid::runtime::tracer
