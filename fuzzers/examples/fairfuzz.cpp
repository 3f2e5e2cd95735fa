// FairFuzz (Lemieux and Sen, ASE 2018). A scheduler picks entries that take a rare edge, and a
// stage mutates only those of their bytes that the edge does not depend on.
#include <braid/fuzzers/prelude.hpp>

using namespace braid;

// Shared data, by which the scheduler tells the stage of its choice.
struct RareEdge {
  std::optional<std::uint32_t> index;
};

struct TakenEdges {
  std::vector<std::uint32_t> indexes;
};

class RareFirst {
 public:
  static constexpr std::string_view name = "rare-first";
  using Shared = Types<RareEdge>;
  using EntryData = Types<TakenEdges>;

  void add(const EntryInfo& entry, Coverage coverage, auto& context) {
    for (const EdgeHit hit : coverage)
      entry_data<TakenEdges>(context, entry.id).indexes.push_back(hit.edge);
    observe(coverage);
  }

  void observe(Coverage coverage) {
    if (!coverage.empty() && coverage.back().edge >= runs_.size())
      runs_.resize(coverage.back().edge + 1U);
    for (const EdgeHit hit : coverage) ++runs_[hit.edge];
  }

  // The rarest edge of a few entries wins.
  Turn next(std::span<const EntryInfo> corpus, Random& random, auto& context) {
    Turn turn{0, 1024};
    std::optional<std::uint32_t>& rarest = shared<RareEdge>(context).index;
    rarest.reset();
    for (int drawn = 0; drawn < 16; ++drawn) {
      const EntryId id = random.pick(corpus).id;
      for (const std::uint32_t edge : entry_data<TakenEdges>(context, id).indexes) {
        if (!rarest || runs_[edge] < runs_[*rarest]) rarest = edge, turn.entry = id;
      }
    }
    return turn;
  }

 private:
  std::vector<std::uint64_t> runs_;  // By edge.
};

struct MaskedHavoc {
  static constexpr std::string_view name = "masked-havoc";
  using Shared = Types<RareEdge>;

  static void run(auto& context) {
    const std::optional<std::uint32_t> edge = shared<RareEdge>(context).index;
    if (!edge) return;
    std::vector<std::size_t> free_bytes;
    for (std::size_t at = 0; at < std::min(context.input().size(), context.budget() + at); ++at) {
      Bytes flipped = context.input();
      flipped[at] ^= 0xff;
      context.submit(std::move(flipped), [&, at](const auto& run) {
        const auto is_it = [&](EdgeHit hit) { return hit.edge == *edge; };
        if (std::ranges::any_of(run.coverage(), is_it)) free_bytes.push_back(at);
      });
    }
    context.flush();

    Random& random = context.random();
    while (!free_bytes.empty() && context.budget() > 0) {
      Bytes mutant = context.input();
      for (std::size_t left = std::size_t{1} << random.below(8); left > 0; --left) {
        mutant[random.pick(free_bytes)] = random.byte();
      }
      context.submit(std::move(mutant));
    }
  }
};

int main(int argc, char** argv) {
  Fuzzer fuzzer{
      QemuExecutor{EdgeObserver{}},
      Keep{NewEdges{}},
      Report{Crashed{} && NewEdges{}},
      Schedulers{RareFirst{}, PowerScheduler{}},
      Stages{ByYield{MaskedHavoc{}, HavocStage{havoc_mutators()}}},
  };
  return run(argc, argv, std::move(fuzzer));
}
