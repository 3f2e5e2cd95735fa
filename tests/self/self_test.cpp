// Braid fuzzes its own parsers. BRAID_SELF_FUZZ=N makes every campaign N times as long.
#include <cstring>

#include <doctest/doctest.h>
#include <nlohmann/json.hpp>

#include <braid/cluster/detail/message.hpp>
#include <braid/framework/store/saved_state.hpp>
#include <braid/framework/store/status_files.hpp>
#include <braid/framework/store/stored_target.hpp>
#include <braid/framework/tokens.hpp>
#include <braid/observers/trace_format.hpp>

#include "support/targets.hpp"

namespace braid::test {
namespace {

using namespace detail;
using namespace framework;

struct Campaign {
  Campaign(const std::string& parser, const Words& seeds, std::uint64_t execs)
      : fuzzer{"env", "BRAID_PARSER=" + parser, "TMPDIR=" + dir.path().native(),
               target("self_fuzzer")} {
    for (const std::string& seed : seeds)
      dir.write("seeds/" + std::to_string(&seed - seeds.data()), seed);
    const Finished finished =
        run_command(fuzzer + Words{"-i", dir / "seeds", "-o", dir / "out", "--seed", "1", "--execs",
                                   std::to_string(execs), "--max-len", "4096", "--until-crash",
                                   "--timeout", "10000"});
    // A finding has a status of its own, and `faults` shows it.
    REQUIRE_MESSAGE((finished.status == 0 || !faults().empty()), finished.err);
    REQUIRE_MESSAGE(!contains(finished.err, "skipped"), finished.err);
  }

  // Each input that went wrong, with the sanitizer's report.
  [[nodiscard]] std::string faults() const {
    std::string all;
    for (const char* folder : {"out/crashes", "out/flaky", "out/hangs", "out/oom"}) {
      for (const auto& file : files_in(dir / folder)) {
        all += run_command({"od", "-Ax", "-tx1z", file}).out;
        all += run_command(Words{"timeout", "10"} + fuzzer + Words{file}).err;
      }
    }
    return all;
  }

  TempDir dir;
  Words fuzzer;
};

void fuzz(const std::string& parser, const Words& seeds, std::uint64_t execs) {
  if (const char* factor = std::getenv("BRAID_SELF_FUZZ")) execs *= std::stoull(factor);
  const Campaign campaign(parser, seeds, execs);
  REQUIRE(campaign.faults() == "");
  const auto stats = nlohmann::json::parse(contents_of(campaign.dir / "out/stats.json"));
  CHECK(stats["execs"] == execs);
  CHECK(stats["entries"] >= seeds.size() + 10);
}

std::string text(const Bytes& bytes) { return std::string(text_of(bytes)); }

template <class T>
std::string raw(const T& value, std::size_t size = sizeof(T)) {
  return {reinterpret_cast<const char*>(&value), size};
}

TEST_CASE("a planted fault of either sanitizer's kind is found") {
  CHECK(contains(Campaign("reads-too-far", {"text"}, 100'000).faults(), "heap-buffer-overflow"));
  CHECK(contains(Campaign("shifts-too-far", {"text"}, 100'000).faults(), "shift exponent"));
}

TEST_CASE("dictionary") {
  fuzz("dictionary", {"\xef\xbb\xbf# note\r\nkey@1=\"a\\x41\\\\\\\"\"\n\n\"b\"\n"}, 15'000);
}

TEST_CASE("state") {
  std::tuple<EntryHistory, Tokens> data;
  std::get<Tokens>(data).learn(view_of("token"));
  SavedState state;
  state.put(SavedState::campaign, data);
  constexpr std::size_t hash_and_count = 16;
  fuzz("state", {text(state.encode()).substr(hash_and_count)}, 10'000);
}

TEST_CASE("stats.json") {
  Declarations declarations;
  SlotState stage;
  declarations.add_part(Role::stage, "havoc", stage);
  fuzz("stats", {stats_json({}, declarations)}, 10'000);
}

TEST_CASE("plot_data and the names of entries") {
  fuzz("plot-and-names", {plot_header() + plot_row({}), "id:7,sync:a,src:2,time:3,execs:4,orig:x"},
       10'000);
}

TEST_CASE("the journal") {
  fuzz("journal", {"same 2 1\ntake 1 2 2 tracer\nonce 1 tracer\nforget 2\nfound 2 id:1\n"}, 5'000);
}

TEST_CASE("target.json") {
  StoredTarget stored;
  stored.target.command = {"program", "@@"};
  stored.target.fuzzed_arguments = {4};
  fuzz("target", {stored.encode()}, 10'000);
}

TEST_CASE("cluster messages") {
  const std::string large(1000, 'x');
  auto whole = cluster::Message::announcing(view_of("small"), 1024);
  auto in_pieces = cluster::Message::announcing(view_of(large), 700);
  fuzz("cluster-message", {text(Archive::save(whole)), text(Archive::save(in_pieces)) + large},
       10'000);
}

TEST_CASE("cluster manifests, URLs and credentials") {
  fuzz("cluster-text",
       {"braid 1 1f 2e 3d program @@", "tls://ann:p%40ss@[::1]:42/",
        "-- JWT --\neyJa.b.c\nSU" + std::string(56, 'A') + "\r\nU" + std::string(55, 'B')},
       10'000);
}

TEST_CASE("SMT-LIB") {
  fuzz("smtlib",
       {"(set-logic QF_BV) ; note\n(declare-fun k!0 () (_ BitVec 8))\n"
        "(define-fun |a b| () (_ BitVec 8) (bvadd k!0 #x01))\n(echo \"x\")\n"
        "(assert (and (= |a b| (_ bv7 8)) (let ((x ((_ repeat 2) k!0))) (bvult x #x0102))))\n"},
       10'000);
}

TEST_CASE("ELF files") {
  const TempDir dir;
  const std::string source = dir.write("a.c", "int puts(); void _start(void) { puts(); }");
  Words seeds;
  for (const char* compiler : {"cc", "i686-linux-gnu-gcc"}) {
    const Finished built = run_command({compiler, "-Os", "-nostartfiles", source, "-o", dir / "a",
                                        "-Wl,-z,noseparate-code,-z,norelro,--build-id=none"});
    REQUIRE_MESSAGE(built.status == 0, built.err);
    seeds.push_back(contents_of(dir / "a"));
  }
  fuzz("elf", seeds, 10'000);
}

TEST_CASE("the fork server's handshake") {
  const std::string tokens = raw(7) + "\2ab\3cde";
  const std::string hello = raw(0x4146'4c01);
  fuzz("handshake", {raw(0xd100'ffff) + tokens, hello + raw(0x803) + raw(64) + tokens + hello},
       10'000);
}

TEST_CASE("the tracer's pools") {
  using namespace trace;
  const auto node = [](Op op, std::uint8_t width, std::uint8_t length, NodeId a, NodeId b = 0) {
    return raw(Node{op, width, 0, length, a, b, b, 5});
  };
  const auto asking = [](NodeId id) {
    std::string query(sizeof(Query), '\0');  // Its padding too.
    std::memcpy(&query[offsetof(Query, node)], &id, sizeof id);
    return "q" + query;
  };
  const std::string start = "n" + node(Op::constant, 8, 0, 0) + "n" + node(Op::input, 32, 32, 0);

  Words seeds;
  for (const Op op : {Op::extract, Op::deposit, Op::mul_high, Op::sdiv, Op::leading_zeros}) {
    seeds.push_back(start + "n" + node(Op::constant, 32, 0, 0) + "n" + node(op, 32, 8, 1, 2) + "n" +
                    node(Op::ult, 1, 0, 3, 2) + asking(4));
  }
  seeds.push_back(start + "t" + raw(Table{16, 4, 1, {1, 2, 2, 3}}, offsetof(Table, values) + 32) +
                  "n" + node(Op::lookup, 16, 0, 1) + asking(2));
  seeds.push_back(start + "s" + node(Op::constant, 8, 0, 0) + "s" + node(Op::input, 16, 16, 0) +
                  "s" + node(Op::add, 16, 0, 1, 1) + "r" + raw(Recipe{0, 2, 2, {2, 1}}) + "u" +
                  raw(VectorSource{{Cell::of_input(3), Cell::of_node(1)}, {}}) + "v" +
                  raw(Vector{}) + "n" + node(Op::vector, 32, 32, 0) + asking(2));
  fuzz("trace", seeds, 15'000);
}

}  // namespace
}  // namespace braid::test
