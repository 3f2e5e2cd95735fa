// What an observer of one's own is shown through probes.
#include <algorithm>

#include <doctest/doctest.h>

#include <braid/base/error.hpp>
#include <braid/executors/qemu/qemu_executor.hpp>

#include "support/targets.hpp"

namespace braid::test {
namespace {

using Numbers = std::vector<std::uint64_t>;

template <int Distinction>
struct Watcher {
  static constexpr std::string_view name = "watcher";

  [[nodiscard]] std::vector<Probe> probes() const { return wanted; }
  void record(std::span<const ProbeHit> latest) { hits = latest; }

  std::vector<Probe> wanted;
  std::span<const ProbeHit> hits{};
};

class Probed {
 public:
  explicit Probed(std::vector<Probe> probes, const std::string& program = "probed_symbols",
                  std::vector<Probe> others = {})
      : executor({}, {std::move(probes)}, {std::move(others)}) {
    settings_.target.command = {target(program), "@@"};
    settings_.target.environment = {"PLUGIN=" + target("libplugin.so")};
    settings_.target.timeout_ms = 10'000;
    executor.start(session_);
  }

  std::span<const ProbeHit> run(std::string_view input) {
    last = executor.run(view_of(input), unlimited_work);
    return hits();
  }

  std::span<const ProbeHit> hits() { return executor.parts.get<Watcher<0>>().hits; }

  Numbers first_arguments() {
    Numbers all;
    for (const ProbeHit& hit : hits()) all.push_back(hit.arguments[0]);
    return all;
  }

  Numbers first_arguments(std::string_view input) {
    run(input);
    return first_arguments();
  }

  Words texts(std::string_view input, unsigned argument) {
    Words all;
    for (const ProbeHit& hit : run(input)) all.emplace_back(hit.text(argument));
    return all;
  }

  std::string notices;
  Execution last;

 private:
  Settings settings_;
  Session session_{settings_, [this](const std::string& line) { notices += line + "\n"; },
                   [] { return false; }};

 public:
  QemuExecutor<EdgeObserver, Watcher<0>, Watcher<1>> executor;
};

TEST_CASE("a probe sees each call of a run, with its arguments and its caller") {
  Probed probed({Probe::function("six")});
  CHECK(probed.run("nothing").empty());  // Not the call before the snapshot.
  REQUIRE(probed.run("six").size() == 1);
  CHECK(probed.hits()[0].arguments == std::array<std::uint64_t, 6>{1, 2, 3, 4, 5, 1ULL << 40});

  REQUIRE(probed.first_arguments("twice") == Numbers{1, 2});
  CHECK(probed.hits()[0].caller < probed.hits()[1].caller);
  CHECK(probed.hits()[1].caller - probed.hits()[0].caller < 64);

  CHECK(probed.first_arguments("crash") == Numbers{8});
  CHECK(probed.last.outcome == Outcome::crash);
  CHECK(probed.first_arguments("family") == Numbers{7, 8, 9});
  CHECK(probed.first_arguments("twice") == Numbers{1, 2});
  probed.executor.verify();
  CHECK(probed.notices.empty());
}

TEST_CASE("a probe finds a function by its address, and one that another falls into") {
  const std::string symbols = run_command({"nm", target("probed_symbols")}).out;
  const std::uint64_t six =
      std::stoull(symbols.substr(symbols.find(" T six\n") - 16, 16), nullptr, 16);
  CHECK(Probed({Probe::address("probed", six)}, "probed").first_arguments("twice") ==
        Numbers{1, 2});
  CHECK(Probed({Probe::function("landing")}).first_arguments("fall") == Numbers{42});
}

TEST_CASE("a probe follows an IFUNC, however it is bound") {
  for (const std::string program : {"probed", "probed_static"}) {
    Probed probed({Probe::function("strcmp").with_string(0).with_string(1, 3)}, program);
    const auto hits = probed.run("other");
    REQUIRE_MESSAGE(!hits.empty(), program);
    CHECK(hits[0].text(0) == "other");
    CHECK(hits[0].text(1) == "fir");
  }

  Probed probed({Probe::function("wcsspn"), Probe::function("wcslen", "libc").with_bytes(0, 5)});
  for (const char* before : {"dlsym", "family", "nothing"}) {
    CHECK(probed.texts("dlsym", 0) == Words{{"a\0\0\0b", 5}});
    CHECK(probed.hits()[0].probe == 1);
    probed.run(before);
  }
}

TEST_CASE("a probe finds a library that runs load, wherever and in whichever worker") {
  Probed probed({Probe::function("count_vowels", "libplugin").with_string(0),
                 Probe::function("count_vowels", "libc")});
  for (const char* input : {"plugin", "plugin", "plugin-moved", "plugin-fork", "plugin"}) {
    CHECK(probed.texts(input, 0) == Words{input});
  }
}

TEST_CASE("a probe on a system call copies only what is readable") {
  Probed probed({Probe::system_call("write").with_buffer(1, 2)}, "probed",
                {Probe::system_call("openat").with_string(1)});
  CHECK(probed.texts("edges", 1) == Words{"xxxxxxxx", "xxx", "", "", ""});
  CHECK(probed.last.outcome == Outcome::exit);

  CHECK(probed.run("open").empty());
  const auto opened = probed.executor.parts.get<Watcher<1>>().hits;
  REQUIRE(opened.size() == 2);
  CHECK(opened[1].probe == 0);
  CHECK(opened[1].text(1) == "/no/such/file");
}

TEST_CASE("each run of a batch has its own hits") {
  Probed probed({Probe::function("six")});
  std::vector<Numbers> seen;
  const std::vector inputs = {bytes_of("twice"), bytes_of("nothing"), bytes_of("six")};
  probed.executor.run_batch(inputs, unlimited_work, [&](std::size_t, Execution) {
    seen.push_back(probed.first_arguments());
  });
  CHECK(seen == std::vector<Numbers>{{1, 2}, {}, {1}});
}

TEST_CASE("probes change neither a run's edges nor its work") {
  const auto measure = [](std::vector<Probe> probes) {
    Probed probed(std::move(probes));
    probed.run("twice");
    return std::pair{probed.last.work, probed.executor.parts.get<EdgeObserver>().coverage().size()};
  };
  CHECK(measure({}) ==
        measure({Probe::function("six"), Probe::function("strcmp"), Probe::system_call("read")}));
}

TEST_CASE("probes that match nothing, and hits that do not fit, are reported") {
  Probed probed({Probe::function("six"), Probe::function("seven"), Probe::system_call("fopen"),
                 Probe::address("probed_symbols", 0x9000000), Probe::function("six", "libz")});
  CHECK(probed.run("many").size() == 16'384);
  probed.run("many");
  probed.executor.verify();
  CHECK(std::ranges::count(probed.notices, '\n') == 5);
  for (const char* part : {"only the first 16384 hits", "function 'seven' matches nothing",
                           "libc.so.6", "system call 'fopen'", "function 'six' in 'libz'",
                           "address 0x9000000 in 'probed_symbols'"}) {
    CHECK_MESSAGE(contains(probed.notices, part), part);
  }
}

TEST_CASE("probes beyond the limits are refused") {
  const Probe probe = Probe::function("six");
  CHECK_THROWS_AS((void)probe.with_string(6), UsageError);
  CHECK_THROWS_AS((void)probe.with_buffer(0, 6), UsageError);
  CHECK_THROWS_AS((void)probe.with_bytes(0, Probe::max_bytes + 1), UsageError);
  CHECK_THROWS_AS((void)Probe::function(""), UsageError);
  CHECK_THROWS_AS((void)Probe::address("", 1), UsageError);
  CHECK_THROWS_AS(Probed(std::vector(257, probe)), UsageError);
  CHECK_THROWS_AS(Probed({Probe::function(std::string(5000, 'x'))}), UsageError);
}

}  // namespace
}  // namespace braid::test
