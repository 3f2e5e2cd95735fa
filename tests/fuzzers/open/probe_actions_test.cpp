// What probes read and change besides arguments, and the target's output, on each CPU.
#include <braid/executors/qemu/qemu_executor.hpp>

#include "open_campaign.hpp"
#include "support/errors.hpp"

namespace braid::test {
namespace {

using Numbers = std::vector<std::uint64_t>;

struct Hooks {
  static constexpr std::string_view name = "hooks";

  [[nodiscard]] std::vector<Probe> probes() const { return wanted; }
  void record(std::span<const ProbeHit> latest) { hits = latest; }

  std::vector<Probe> wanted;
  std::span<const ProbeHit> hits{};
};

class Hooked {
 public:
  Hooked(const std::string& cpu, std::vector<Probe> probes) : executor_({}, {std::move(probes)}) {
    settings_.target.command = {target("open/" + cpu + "/hooked"), "@@"};
    settings_.target.timeout_ms = 20'000;
    executor_.start(session_);
  }

  std::string output(std::string_view input) {
    last = executor_.run(view_of(input), unlimited_work);
    return std::string(streams().text());
  }

  const OutputObserver& streams() { return executor_.parts.get<OutputObserver>(); }
  std::span<const ProbeHit> hits() { return executor_.parts.get<Hooks>().hits; }

  std::string warnings() {
    executor_.verify();
    return notices_;
  }

  Execution last;

 private:
  Settings settings_;
  std::string notices_;
  Session session_{settings_, [this](const std::string& line) { notices_ += line; },
                   [] { return false; }};
  QemuExecutor<OutputObserver, Hooks> executor_;
};

std::string first_argument_on(const std::string& cpu) {
  return cpu == "x86_64" ? "rdi" : cpu == "arm" ? "r0" : cpu == "mips" ? "a0" : "x0";
}

TEST_CASE("a probe reads globals, fields, registers, memory and results") {
  for (const std::string& cpu : all_cpus) {
    CAPTURE(cpu);
    const Operand packet = Operand::argument(0);
    const Operand again = cpu == "i386" ? Operand::in_register("esp").pointee(0, 4)
                                        : Operand::in_register(first_argument_on(cpu));
    Hooked hooked(cpu, {Probe::function("weigh")
                            .reading(Operand::global("level", 4))
                            .reading(packet.pointee(2))
                            .reading(again.pointee(4, 4))
                            .reading(packet.pointee(0, 8).pointee(1, 1))
                            .reading(Operand::argument(1).pointee(4))
                            .with_memory(packet.pointee(0, 8), 5),
                        Probe::function("depth_of").on_return()});
    for (const std::uint64_t digit : {4U, 1U}) {
      CHECK(hooked.output(std::to_string(digit)) == std::to_string(157 + digit) + " 2 0\n");
      CHECK(hooked.streams().errors() == "@@");
      const auto hits = hooked.hits();
      REQUIRE(hits.size() == 4);
      CHECK(Numbers(hits[0].values.begin(), hits[0].values.begin() + 5) ==
            Numbers{3 + digit, 0x1234, 77, 'i', 0});
      CHECK(text_of(hits[0].memory) == "first");
      for (std::uint32_t depth = 0; depth < 3; ++depth) {
        CHECK(static_cast<std::uint32_t>(hits[1 + depth].arguments[0]) == depth);
        CHECK(static_cast<std::uint32_t>(hits[1 + depth].result) == depth);
      }
    }
  }
}

TEST_CASE("a probe writes, skips a call and ends the run, and the next run starts afresh") {
  for (const std::string& cpu : all_cpus) {
    CAPTURE(cpu);
    Hooked written(cpu, {Probe::function("weigh")
                             .writing(Operand::argument(1), 10)
                             .writing(Operand::global("level", 4), 5),
                         Probe::function("depth_of").on_return().writing(Operand::result(), 9),
                         Probe::function("access").skipping(-1)});
    CHECK(written.output("1") == "775 9 -1\n");
    CHECK(written.output("2") == "775 9 -1\n");

    Hooked ended(cpu, {Probe::function("depth_of").exiting(7)});
    for (int run = 0; run < 2; ++run) {
      CHECK(ended.output("1").empty());
      CHECK(ended.last.outcome == Outcome::exit);
      CHECK(ended.last.code == 7);
      CHECK(ended.hits().size() == 1);
    }
  }
}

TEST_CASE("a probe makes a system call fail") {
  Hooked hooked("x86_64", {Probe::system_call("access").with_string(0).skipping(-ENOENT)});
  CHECK(hooked.output("0") == "157 2 -1\n");
}

TEST_CASE("a probe that cannot work is refused, with its cause") {
  Hooked unknown("x86_64", {Probe::function("weigh").reading(Operand::in_register("x19"))});
  unknown.output("0");
  CHECK(contains(unknown.warnings(), "knows no 'x19'"));
  const auto too_early = [] {
    Hooked("x86_64", {Probe::function("f").reading(Operand::result())});
  };
  CHECK(contains(usage_error_of(too_early), "on_return"));
  CHECK(contains(usage_error_of([] { (void)Operand::global("level", 3); }), "1, 2, 4 or 8"));
}

}  // namespace
}  // namespace braid::test
