// A stage of one's own, with an option and a counter. It changes a byte, and then repairs the
// CRC-32 at the end of the input, so that the target looks past it.
#include <boost/crc.hpp>

#include <braid/fuzzers/prelude.hpp>

using namespace braid;

class Reseal {
 public:
  static constexpr std::string_view name = "reseal";

  void declare(Declarations& declarations) {
    declarations.option({"--header", "BYTES", "How much the CRC leaves out"}, header_, {0, 4096});
    declarations.counter("accepted", accepted_);
  }

  void run(auto& context) {
    if (context.input().size() <= header_ + crc_size) return;
    while (context.budget() > 0) {
      Bytes input = context.input();
      const auto body = std::span(input).first(input.size() - crc_size).subspan(header_);
      context.random().pick(body) = context.random().byte();
      write_crc(body, std::span(input).last(crc_size));

      const auto run = context.evaluate(input);
      if (run.outcome == Outcome::exit && run.code == 0) ++accepted_;
    }
  }

 private:
  static constexpr std::size_t crc_size = 4;

  static void write_crc(ByteView body, std::span<std::uint8_t> place) {
    boost::crc_32_type crc;
    crc.process_bytes(body.data(), body.size());
    for (std::size_t i = 0; i < crc_size; ++i) place[i] = std::uint8_t(crc.checksum() >> (8 * i));
  }

  std::uint64_t header_ = 0;
  std::uint64_t accepted_ = 0;
};

int main(int argc, char** argv) {
  Fuzzer fuzzer{
      QemuExecutor{EdgeObserver{}},
      Keep{NewEdges{}},
      Report{Crashed{} && NewEdges{}},
      PowerScheduler{},
      Stages{Reseal{}, HavocStage{havoc_mutators()}},
  };
  return run(argc, argv, std::move(fuzzer));
}
