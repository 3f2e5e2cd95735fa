// A fuzzer that is put together wrongly gives one short error, which names the part and the fix.
#include <doctest/doctest.h>

#include "support/command.hpp"

namespace braid::test {
namespace {

// A sound fuzzer, in which each case replaces something.
struct Recipe {
  std::string input = "Bytes";
  std::string executor = "QemuExecutor{EdgeObserver{}}";
  std::string keep = "Keep{NewEdges{}}";
  std::string scheduler = "QueueScheduler{}";
  std::string stages = "Stages{IdleStage{}}";

  [[nodiscard]] std::string source() const {
    return "int main(int argc, char** argv) {\n  Fuzzer fuzzer{" + executor + ", " + keep +
           ", Report{Crashed{}}, " + scheduler + ", " + stages + "};\n  return run<" + input +
           ">(argc, argv, std::move(fuzzer));\n}\n";
  }
};

// The parts' header is precompiled, so that each case costs only its own templates.
class Compiler {
 public:
  Compiler() {
    const std::string header = dir_.write("parts.hpp", "#include <fuzzers/miswired_parts.hpp>\n");
    const Finished compiler = run({header, "-o", header + ".gch"});
    REQUIRE_MESSAGE(compiler.status == 0, compiler.err);
  }

  [[nodiscard]] Finished check(const Recipe& recipe) const {
    return run(
        {"-fsyntax-only", "-include", dir_ / "parts.hpp", dir_.write("mine.cpp", recipe.source())});
  }

 private:
  static Finished run(const Words& flags) {
    return run_command(Words{"env", "LC_ALL=C", BRAID_COMPILER, "-std=c++20", "-Wall", "-Wextra",
                             ("-I" BRAID_SOURCE_DIR "/tests"), ("-I" BRAID_BINARY_DIR "/include")} +
                       flags);
  }

  TempDir dir_;
};

Finished compile(const Recipe& recipe) {
  static const Compiler compiler;
  return compiler.check(recipe);
}

std::size_t count(std::string_view text, std::string_view part) {
  std::size_t found = 0;
  for (auto at = text.find(part); at != text.npos; at = text.find(part, at + 1)) ++found;
  return found;
}

// Returns the compiler's whole output.
std::string one_error(const Recipe& recipe, std::string_view culprit, std::string_view fix) {
  const Finished compiler = compile(recipe);
  INFO(compiler.err);
  CHECK(compiler.status == 1);
  CHECK(count(compiler.err, "error:") == 1);
  CHECK(count(compiler.err, "warning:") == 0);
  CHECK(contains(compiler.err, culprit));
  CHECK(contains(compiler.err, fix));
  return compiler.err;
}

void one_short_error(const Recipe& recipe, std::string_view culprit, std::string_view fix) {
  const std::string output = one_error(recipe, culprit, fix);
  INFO(output);
  CHECK(count(output, "\n") <= 12);
  CHECK_FALSE(contains(output, "Engine"));
  CHECK_FALSE(contains(output, "Fuzzer<"));
}

TEST_CASE("a sound fuzzer compiles without a word from the compiler") {
  const Finished compiler = compile({});
  CHECK(compiler.status == 0);
  CHECK(compiler.err == "");
}

TEST_CASE("a missing observer") {
  one_short_error({.stages = "Stages{GreyConcolicStage{}, InputToState{PatchCalls{}}}"},
                  "MissingObserver<braid::GreyConcolicStage, braid::CmpObserver>",
                  "Add it to the executor's arguments");
  one_error({.keep = "Keep{ReadsUndeclaredObserver{}}"}, "CmpObserver",
            "Add it to the executor's arguments");
}

TEST_CASE("a stage that breaks its concept") {
  one_short_error({.stages = "Stages{ByYield{IdleStage{}, StageWithoutContext{}}}"},
                  "NotAStage<StageWithoutContext>", "void run(auto& context);");
  one_short_error({.stages = "Stages{FlipBit{}}"}, "NotAStage<braid::FlipBit>",
                  "HavocStage{havoc_mutators(Mine{})}");
}

TEST_CASE("a mutator or a stage for the wrong type of input") {
  one_short_error({.input = "Sentence", .stages = "Stages{HavocStage{havoc_mutators()}}"},
                  "MutatorForOtherInput<braid::FlipBit, Sentence>",
                  "bool mutate(Input& input, auto& context);");
  one_short_error({.stages = "Stages{HavocStage{havoc_mutators(SentenceMutator{})}}"},
                  "MutatorForOtherInput<SentenceMutator,", "run<Input>(argc, argv, fuzzer)");
  one_short_error({.input = "Sentence", .stages = "Stages{Trim{}}"},
                  "StageForOtherInput<braid::Trim, Sentence>", "Leave it out");
  one_short_error({.input = "WithName"}, "InputType<WithName>", "braid::StoredForm");
}

TEST_CASE("a member with the wrong signature") {
  one_short_error({.stages = "Stages{HavocStage{Mutators{VoidMutator{}}}}"},
                  "MutatorResult<VoidMutator>", "must return bool");
  one_short_error({.keep = "Keep{NewEdges{} || BoolFeedback{}}"}, "NotAFeedback<BoolFeedback>",
                  "Interest judge(const auto& run);");
  one_short_error({.stages = "Stages{StartsWithoutSession{}}"}, "NeverCalled<StartsWithoutSession>",
                  "void start(const Session&);");
  one_short_error({.executor = "QemuExecutor{EdgeObserver{}, ObserverWithoutRecord{}}"},
                  "UnfilledObserver<ObserverWithoutRecord>", "void record(");
}

TEST_CASE("a scheduler that breaks its concept, or has a member that would not be called") {
  one_short_error({.scheduler = "SchedulerWithoutNext{}"}, "NotAScheduler<SchedulerWithoutNext>",
                  "Turn next(std::span<const EntryInfo> corpus, Random&);");
  one_short_error({.scheduler = "ObservesAnEntry{}"}, "SchedulerMember<ObservesAnEntry>",
                  "void observe(Coverage);");
  one_short_error({.scheduler = "Schedulers{PowerScheduler{}, FinishesWithoutMore{}}"},
                  "SchedulerMember<FinishesWithoutMore>", "void finish(Turn, bool more);");
}

TEST_CASE("an observer or a feedback that would see nothing") {
  one_short_error({.executor = "QemuExecutor{EdgeObserver{}, SecondCoverage{}}"},
                  "SecondCoverageObserver<", "features()");
  one_short_error({.executor = "QemuExecutor{EdgeObserver{}, FeaturesOfText{}}"},
                  "NotFeatures<FeaturesOfText>", "a range of integers");
  one_short_error({.executor = "QemuExecutor{EdgeObserver{}, CmpObserver{}}",
                   .keep = "Keep{ReadsComparisons{}}"},
                  "MissingRequests<ReadsComparisons>", "using Requests = Types<LogComparisons>;");
  one_short_error({.keep = "Keep{CommitsNothing{}}"}, "NeverCalled<CommitsNothing>",
                  "void commit(const auto& run);");
}

TEST_CASE("a policy or a generator with the wrong members") {
  one_error({.stages = "Stages{HavocStage{havoc_mutators(), PolicyWithoutChoose{}}}"},
            "PolicyWithoutChoose", "std::size_t choose(");
  one_error({.stages = "Stages{HavocStage{havoc_mutators(), LearnsWithoutRun{}}}"},
            "LearnsWithoutRun", "void learn(MutatorStack stack, const auto& run);");
  one_short_error({.stages = "Stages{Generate{GeneratesWithoutSize{}}}"},
                  "NotAGenerator<GeneratesWithoutSize,", "std::size_t max_size);");
}

TEST_CASE("data that would not be persisted") {
  one_short_error({.stages = "Stages{PersistsItself{}}"}, "NeverPersisted<PersistsItself>",
                  "Shared or EntryData");
  one_error({.stages = "Stages{KeepsPointer{}}"}, "int*", "A field cannot be persisted");
}

TEST_CASE("something that is not declared") {
  one_short_error({.stages = "Stages{StageWithoutName{}}"}, "Unnamed<StageWithoutName>",
                  "std::string_view name");
  one_short_error({.stages = "Stages{KeepsDataWithoutName{}}"}, "Unnamed<DataWithoutName>",
                  "std::string_view name");
  one_error({.stages = "Stages{UsesUndeclaredData{}}"}, "Sentence",
            "using EntryData = Types<...>;");
}

TEST_CASE("an argument of Fuzzer in the wrong place") {
  const std::string_view fix = "Fuzzer{executor, Keep{feedback}";
  one_short_error({.keep = "NewEdges{}"}, "expected::Keep, braid::NewEdges>", fix);
  one_short_error({.stages = "IdleStage{}"}, "expected::Stages, IdleStage>", fix);
  one_short_error({.scheduler = "Stages{IdleStage{}}", .stages = "QueueScheduler{}"},
                  "expected::Scheduler", fix);
}

}  // namespace
}  // namespace braid::test
