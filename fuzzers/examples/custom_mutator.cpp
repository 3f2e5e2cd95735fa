// A mutator of one's own, beside the usual ones: it nests a part of the input deeply in brackets.
#include <braid/fuzzers/prelude.hpp>

using namespace braid;

struct Nest {
  static constexpr std::string_view name = "nest";

  static bool mutate(Bytes& input, auto& context) {
    constexpr std::array pairs = {"()", "[]", "{}"};
    Random& random = context.random();
    const std::size_t depth = random.between(1, 200);
    if (input.size() + 2 * depth > context.max_size()) return false;

    const ByteView pair = view_of(random.pick(pairs));
    const std::size_t end = random.between(0, input.size());
    const std::size_t start = random.between(0, end);
    input.insert(input.begin() + std::ptrdiff_t(end), depth, pair[1]);
    input.insert(input.begin() + std::ptrdiff_t(start), depth, pair[0]);
    return true;
  }
};

int main(int argc, char** argv) {
  Fuzzer fuzzer{
      QemuExecutor{EdgeObserver{}},
      Keep{NewEdges{}},
      Report{Crashed{} && NewEdges{}},
      PowerScheduler{},
      Stages{HavocStage{havoc_mutators(Nest{})}},
  };
  return run(argc, argv, std::move(fuzzer));
}
