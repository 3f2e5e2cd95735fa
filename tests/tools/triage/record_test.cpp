// A target can write anything to the record of its crash.
#include <csignal>

#include <doctest/doctest.h>

#include <braid/base/random.hpp>
#include <braid/executors/qemu/detail/crashes/crash_reader.hpp>

#include "tools/triage/crashing.hpp"

namespace braid::test {
namespace {

TEST_CASE("a scribbled record gives a crash that is within bounds") {
  const detail::SharedChannel channel(0);
  const Words paths = {triage_target("x86_64", "faults"), triage_target("thumb", "faults"),
                       triage_target("aarch64", "faults"), "/dev/zero", "/no/such/file"};
  for (std::uint32_t id = 0; id < paths.size(); ++id) {
    protocol::Module& module = *channel->modules.claim();
    module.id = id + 1;
    module.path.set(paths[id]);
  }
  protocol::Job& job = channel->job(0);
  job.crash_claims.finish(protocol::Crasher::main);
  protocol::CrashRecord& record = channel->crash_record(job, protocol::Crasher::main);

  // Mostly small numbers, so that addresses lead into the code and the stack.
  constexpr std::uint64_t small = 0x4000;
  Random random(1);
  const auto number = [&] { return random.below(8) == 0 ? random.next() : random.below(small); };
  detail::CrashReader reader;
  std::size_t frames = 0;
  for (int round = 0; round < 300; ++round) {
    const std::span words(reinterpret_cast<std::uint64_t*>(&record), sizeof record / 8 / 4);
    std::ranges::generate(words, number);
    record.fault.kind = static_cast<CrashKind>(random.below(16));
    record.machine = static_cast<Machine>(random.below(5));
    record.mappings[0] = {0, small, 0, static_cast<std::uint32_t>(random.below(7)),
                          random.byte() & 1U};
    record.mapping_count = round % 10 == 0 ? ~0U : 1;
    record.stack.start = random.below(small / 4);

    Execution execution{Outcome::crash, SIGSEGV};
    const Crash& crash = *reader.judge(channel, job, execution);
    CHECK(execution.kind <= FindingKind::exit_status);
    CHECK(crash.kind <= CrashKind::invalid_free);
    CHECK(crash.stack.size() <= 64);
    frames += crash.stack.size();
  }
  CHECK(frames > 100);
}

}  // namespace
}  // namespace braid::test
