// One fuzzer twice: composed from parts, and with its loop written out. Given the same seed they
// run the same inputs. Usage: loop composed|written SEED_FILE OUT EXECS
#include <braid/executors/in_process/in_process_executor.hpp>
#include <braid/feedbacks/new_edges.hpp>
#include <braid/feedbacks/outcome.hpp>
#include <braid/framework/fuzzer.hpp>
#include <braid/framework/schedulers/queue_scheduler.hpp>
#include <braid/fuzzers/default_services.hpp>
#include <braid/stages/havoc.hpp>

namespace {

using namespace braid;
using Runner = InProcessExecutor<EdgeObserver>;

constexpr std::uint64_t runs_per_turn = 512;

int composed(Runner executor, const char* seed, const char* out, const char* execs) {
  const std::array words = {"loop", "--seed", "1", "-i", seed, "-o", out, "--execs", execs};
  // clang-format off
  return run(words.size(), words.data(), Fuzzer{
      std::move(executor),
      Keep{NewEdges{}},
      Report{Crashed{}},
      QueueScheduler{runs_per_turn},
      Stages{HavocStage{Mutators{FlipBit{}, RandomByte{}, CloneBlock{}, DeleteBlock{}}}}});
  // clang-format on
}

void mutate(const mutations::Subject& subject) {
  Random& random = subject.random;
  const std::size_t wanted = random.between(1, std::size_t{2} << random.below(4));
  for (std::size_t applied = 0, refusals = 0; applied < wanted && refusals < 16;) {
    const std::size_t ticket = random.below(6 + 8 + 3 + 4);
    const bool done = ticket < 6    ? mutations::flip_bit(subject)
                      : ticket < 14 ? mutations::random_byte(subject)
                      : ticket < 17 ? mutations::clone_block(subject)
                                    : mutations::delete_block(subject);
    ++(done ? applied : refusals);
  }
}

int written_out(Runner executor, const char* seed, const std::filesystem::path& out,
                std::uint64_t execs) {
  const Settings settings;
  const Session session{settings, [](const std::string&) {}, [] { return false; }};
  executor.start(session);
  std::filesystem::create_directories(out / "queue");

  std::vector<Bytes> corpus;
  std::vector<std::uint8_t> seen(1 << 16);
  const auto judge = [&](const Bytes& input, Execution execution) {
    if (execution.outcome == Outcome::crash) write_file(out / "crash", input);
    if (execution.outcome != Outcome::exit) return;
    const Coverage coverage = executor.parts.get<EdgeObserver>().coverage();
    unsigned unseen = 0;
    for (const EdgeHit hit : coverage) unseen |= hit.bucket & ~unsigned{seen[hit.edge]};
    if (unseen == 0) return;
    for (const EdgeHit hit : coverage) seen[hit.edge] |= static_cast<std::uint8_t>(hit.bucket);
    write_file(out / "queue" / std::to_string(corpus.size()), input);
    corpus.push_back(input);
  };

  const Bytes first = read_file(seed, settings.target.max_len);
  judge(first, executor.run(first, unlimited_work));
  Random random(1);
  std::array<Bytes, Runner::batch_size> batch;
  for (std::size_t done = 1, entry = 0; done < execs; ++entry) {
    if (entry == corpus.size()) entry = 0;
    for (std::size_t spent = 0; spent < runs_per_turn && done < execs; spent += batch.size()) {
      const auto inputs = std::span(batch).first(std::min(batch.size(), execs - done));
      for (Bytes& input : inputs) mutate({input = corpus[entry], random, settings.target.max_len});
      executor.run_batch(inputs, unlimited_work, [&](std::size_t position, Execution execution) {
        judge(inputs[position], execution);
      });
      done += inputs.size();
    }
  }
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  Runner executor{EdgeObserver{}};
  if (argc != 5) return 2;
  return std::string_view(argv[1]) == "composed"
             ? composed(std::move(executor), argv[2], argv[3], argv[4])
             : written_out(std::move(executor), argv[2], argv[3], std::stoull(argv[4]));
}
