// The concolic tracer (section 3 of the Fuzzolic paper): follows the input through one run, and
// leaves expressions and queries in shared memory. docs/internals/fuzzolic.md has a map of its
// files.
//
// A traced run starts in mode A, in which blocks are not instrumented. Once input has arrived it is
// in mode C, which tracks data and makes queries, except in the functions of modes/library.hpp. All
// threads feed one trace. It follows the first process to receive input, also into a program that
// it executes, but not into a child.
#pragma once

#include <unordered_map>

#include <braid/emulator/instrument/modules.hpp>
#include <braid/emulator/kernel/files/files.hpp>
#include <braid/emulator/kernel/threads/per_thread.hpp>
#include <braid/emulator/tracer/helpers/helper_call.hpp>
#include <braid/emulator/tracer/helpers/vectors.hpp>
#include <braid/emulator/tracer/modes/code_map.hpp>
#include <braid/emulator/tracer/tables.hpp>

namespace braid::runtime::tracer {

class Tracer final : public Subsystem {
 public:
  Tracer(protocol::Channel& channel, const Modules& modules, Files& files);

  // The life of a run: tracer.cpp.

  void start_run(Run& run) override;
  void mark_argument(Address address, ByteView share_of_input);
  // The program never reads an argument that is left out, so this test stands for a branch of its.
  void branch_on_emptiness(Address argument, unsigned position);
  void start_child();
  [[nodiscard]] bool following() const { return following_; }
  // Whether a pool is full, in which case the run should be stopped.
  [[nodiscard]] bool overflowed();

  // The kernel's side: tracer_syscalls.cpp.

  // Each stands around a system call, which `make` makes. The first serves any call.
  using Make = SyscallEntry::Make;
  Result call(const Make& make);
  Result read(const Syscall& call, const Make& make);
  Result lseek(const Syscall& call, const Make& make);
  Result mmap(const Syscall& call, const Make& make);
  Result mremap(const Syscall& call, const Make& make);
  Result madvise(const Syscall& call, const Make& make);
  Result brk(const Syscall& call, const Make& make);
  Result sigreturn(const Syscall& call, const Make& make);

  void before_emulator_writes(Address start, std::uint64_t size);
  void emulator_copied(Address to, Address from, std::uint64_t size);
  void signal_delivered();

  // Translation, under the MemoryLock: tracer.cpp.

  [[nodiscard]] CodeMap& code() { return code_; }
  [[nodiscard]] const std::uint8_t* hints() { return recorder_.memory().hints(); }
  [[nodiscard]] CodeLocation location(Address pc);
  [[nodiscard]] const Helper* helper(std::string_view name, unsigned operands, unsigned pointers);

  // Translated code, as in bridge/tracer.h: tracer_ops.hpp, and for the modes tracer.cpp.

  NodeId compute(TraceCpu& cpu, TraceOp op, TraceOperand a, TraceOperand b, std::uint64_t result);
  NodeId load(TraceCpu& cpu, TraceOp op, TraceOperand from, std::uint64_t result,
              CodeLocation location);
  void store(TraceCpu& cpu, TraceOp op, TraceOperand to, TraceOperand data, CodeLocation location);
  void copy(TraceCpu& cpu, TraceOp op, TraceOperand guest, Address state, CodeLocation location);
  void branch(TraceCpu& cpu, TraceOp op, TraceOperand a, TraceOperand b, CodeLocation location);
  void fix(TraceCpu& cpu, TraceOp op, TraceOperand target, CodeLocation location);
  void before_helper(TraceCpu& cpu, const Helper& helper, CodeLocation location);
  void after_helper(TraceCpu& cpu);
  bool enter(TraceCpu& cpu, const Function& function);
  void returned(TraceCpu& cpu);

 private:
  // A call whose return ends a mode.
  struct Frame {
    Address return_address = 0;  // 0 if there is none.
    Address stack_pointer = 0;
  };

  struct Modes {
    Frame quiet;     // A call in mode B.
    Frame concrete;  // A call in mode A, which may be inside the quiet one.
    Prediction prediction;
  };

  // What a signal handler's return puts back.
  struct Interrupted {
    Modes modes;
    std::uint32_t context;
    std::vector<NodeId> registers;
    std::vector<Cell> vectors;
  };

  struct Thread {
    Modes modes;
    HelperEffects effects;
    std::vector<Interrupted> interrupted;
    bool reading = false;  // In a call that fills only part of the buffer that it is given.
  };

  void leave_program() override;
  void start_concretely();
  void stop();
  [[nodiscard]] bool claim_trace();
  void go_symbolic();
  void resume_mode(TraceCpu& cpu) const;
  [[nodiscard]] bool is_still_quiet(TraceCpu& cpu) const;
  [[nodiscard]] Site site(TraceCpu& cpu, CodeLocation location) const {
    return cpu.awaited_return != 0 && is_still_quiet(cpu) ? Site{} : Site{location, cpu.context};
  }
  [[nodiscard]] Term term(const TraceCpu& cpu, Register source);
  // These two are valid only at a function's first instruction.
  [[nodiscard]] Term argument(const TraceCpu& cpu, unsigned position);
  void concretise_argument(TraceCpu& cpu, unsigned position);
  [[nodiscard]] static Address vector_state();

  // Counts an operation on symbolic data. False if its block is too hot to be followed now.
  [[nodiscard]] bool follows(TraceCpu& cpu);

  // Makes the query for a load at a symbolic address. Returns the data if it is a table's entry.
  [[nodiscard]] Term load_indirectly(TraceCpu& cpu, TraceOp op, TraceOperand from,
                                     std::uint64_t bytes, CodeLocation location);
  void store_indirectly(TraceCpu& cpu, TraceOp op, TraceOperand to, CodeLocation location);

  void concretise(Address address, std::uint64_t size);
  [[nodiscard]] Term syscall_argument(const TraceCpu& cpu, unsigned position);
  void fix_arguments(std::initializer_list<unsigned> positions);
  void received(Address address, std::uint64_t size, std::optional<std::uint64_t> file_offset);
  void return_from_signal();
  void switch_thread(pid_t from, pid_t to) override;

  // The first leaves the registers concrete.
  [[nodiscard]] Interrupted set_aside();
  void resume(const Interrupted& saved);

  static Thread thread;

  trace::Pools& shared_;
  protocol::ProcessTable& processes_;
  PerThread<std::pair<Interrupted, Thread>> other_threads_;
  const Modules& modules_;
  Files& files_;
  CodeMap code_;
  Recorder recorder_{shared_};
  Tables tables_{shared_, recorder_};
  Vectors vectors_{shared_, recorder_};
  std::optional<CallingConvention> convention_;  // QEMU has no registers yet when this is made.
  std::unordered_map<std::string_view, Helper> helpers_;
  std::vector<std::uint32_t> block_hits_;  // By a hash of the block and its context.

  trace::Techniques techniques_{};
  bool following_ = false;
  bool symbolic_ = false;
};

}  // namespace braid::runtime::tracer
