// One fuzzer that runs the parts which the pages define, and names the rest of parts.md's.
#include <boost/crc.hpp>

#include <braid/fuzzers/default_stages.hpp>
#include <braid/fuzzers/prelude.hpp>

// The other public headers that the pages name.
#include <braid/feedbacks/new_path.hpp>
#include <braid/framework/concepts.hpp>
#include <braid/framework/context.hpp>
#include <braid/framework/parts.hpp>
#include <braid/observers/comparisons.hpp>
#include <braid/observers/trace_format.hpp>
#include <braid/stages/by_yield.hpp>
#include <braid/stages/grey_concolic.hpp>
#include <braid/stages/havoc.hpp>
#include <braid/stages/sync.hpp>

using namespace braid;

#include "blocks/nest.inc"
#include "blocks/poke_stage.inc"
#include "blocks/reseal.inc"
#include "blocks/reverse.inc"

using MyStage = Reseal;

// Every kind of probe and of addition, and every member of a hit, in probes.md.
struct Calls {
  static constexpr std::string_view name = "calls";

  static std::vector<Probe> probes() {
    return {Probe::function("memcmp").with_buffer(0, 2).with_buffer(1, 2, 16),
            Probe::function("strcmp", "libc").with_string(0).with_string(1, 16),
            Probe::address("readelf", 0x2b4f0), Probe::system_call("read").with_bytes(1, 4)};
  }

  void record(std::span<const ProbeHit> hits) {
    for (const ProbeHit& hit : hits) {
      [[maybe_unused]] const auto caller = hit.caller;
      sum += hit.probe + hit.arguments[5] + hit.bytes[1].size() + hit.text(0).size();
    }
  }

  std::uint64_t sum = 0;
};

// These are constructed and not run, because compiling a loop for each would take seconds.
void construct_the_rest() {
  std::tuple stages{
#include "blocks/havoc_stages.inc"
#include "blocks/nest_stages.inc"
#include "blocks/reseal_stages.inc"
#include "blocks/mend_checksums.inc"
      ,
#include "blocks/default_stages.inc"
      ,
      comparison_stages(MyStage{}),
      Stages{Sync{}, Calibrate{}, Trim{}, Survey{}},
      ByYield{GreyConcolicStage{}, AtFrontier{ConcolicTracer{}, SolverStage{}}},
      InputToState{PatchCalls{}, HarvestTokens{}, PatchNumerals{}, SolveFunctions{}, FitLengths{}},
      SolverStage<solvers::FuzzySat>{}};
  std::tuple schedulers{QueueScheduler{}, PriorityScheduler{}, OnceEachScheduler{}};
  Mutators mutators{
      FlipBit{},         InvertByte{},   RandomByte{},  StepByte{},       BoundaryValue{},
      AddOrSubtract{},   ChangeNumber{}, WriteNumber{}, ChangeField{},    InsertByte{},
      DeleteByte{},      CloneBlock{},   InsertRun{},   DeleteBlock{},    CopyBlock{},
      FillBlock{},       SwapBlocks{},   ShuffleBlock{}, OverwriteToken{}, InsertToken{},
      SpliceOverwrite{}, SpliceInsert{}, SpliceTail{},  SpliceArgument{}};
}

int main(int argc, char** argv) {
  Fuzzer fuzzer{
      QemuExecutor{EdgeObserver{}, TimeObserver{}, CmpObserver{}, TraceObserver{}, CrashObserver{},
                   Calls{}},
      Keep{NewEdges{} || NewKeyword{} || NewPath{}},
      Report{Crashed{} && !TimedOut{} && NewCrashGroup{}},
      PowerScheduler{},
      default_stages(Reseal{}, PokeStage{}, HavocStage{Mutators{Nest{}, Reverse{}}}),
      Monitors{Console{}},
  };
  return run(argc, argv, std::move(fuzzer));
}
