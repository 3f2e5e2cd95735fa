// Probes on each CPU.
#include <algorithm>

#include <doctest/doctest.h>

#include <braid/executors/qemu/qemu_executor.hpp>

#include "cpus.hpp"

namespace braid::test {
namespace {

struct Watcher {
  static constexpr std::string_view name = "watcher";

  [[nodiscard]] static std::vector<Probe> probes() {
    return {Probe::function("mmap"), Probe::system_call("mmap"),
            Probe::function("strcmp").with_string(1)};
  }
  void record(std::span<const ProbeHit> latest) { hits = latest; }

  std::span<const ProbeHit> hits{};
};

TEST_CASE(
    "probes see arguments in registers and on the stack, and system calls by the host's name") {
  for (const std::string& cpu : other_cpus) {
    CAPTURE(cpu);
    Settings settings;
    settings.target.command = {target(cpu, "system_calls"), "@@"};
    settings.target.timeout_ms = 20'000;
    Session session{settings, [](const std::string&) {}, [] { return false; }};
    QemuExecutor<Watcher> executor{{}};
    executor.start(session);
    REQUIRE(executor.run(view_of("k1234567"), unlimited_work).code == 0);

    const auto hits = executor.parts.get<Watcher>().hits;
    for (const unsigned probe : {0U, 1U}) {
      CHECK(std::ranges::count_if(hits, [&](const ProbeHit& hit) {
              return hit.probe == probe && hit.arguments[1] == 4096 && hit.arguments[5] == 4096;
            }) == 1);
    }
    CHECK(std::ranges::any_of(
        hits, [](const ProbeHit& hit) { return hit.probe == 2 && hit.text(1) == "k1234567"; }));
  }
}

}  // namespace
}  // namespace braid::test
