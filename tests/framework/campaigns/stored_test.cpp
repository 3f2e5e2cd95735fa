// Campaigns that earlier versions have written, in stored/. Every later release must resume each of
// them, so none is ever changed or removed. Each release adds one, made with its own build:
//
//   printf '\7\62\0\0' > seed
//   braid fuzz -j 2 --execs 3000 -i seed -o out -- ./records @@
//   tar --owner=0 --group=0 -cJf release-VERSION.tar.xz out
#include <cstring>
#include <functional>
#include <set>

#include <doctest/doctest.h>

#include <braid/framework/store/resumption.hpp>
#include <braid/framework/store/stored_target.hpp>
#include <braid/framework/tokens.hpp>
#include <braid/stages/concolic/branch_filter.hpp>
#include <braid/stages/detail/checksums/checksums.hpp>
#include <braid/stages/detail/concolic/trace_queue.hpp>
#include <braid/stages/detail/known_fields.hpp>
#include <braid/stages/detail/operands/coloured_entry.hpp>
#include <braid/stages/grey/seed.hpp>

#include "campaign.hpp"

namespace braid::test {
namespace {

namespace fs = std::filesystem;

// Written from docs/reference/formats.md, and not with Braid's own reader.
struct StateReader {
  std::uint64_t number() {
    std::uint64_t value = 0;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }
  std::string_view string() { return take(number()); }
  std::string_view take(std::size_t size) {
    REQUIRE(size <= rest.size());
    return std::exchange(rest, rest.substr(size)).substr(0, size);
  }

  std::string_view rest;
};

template <class... Data>
bool fits_its_type(std::string_view name, ByteView contents) {
  std::tuple<Data...> data;
  return ((name == Data::name && Archive::load(contents, std::get<Data>(data))) || ...);
}

void check_state(const fs::path& instance) {
  std::set<std::uint64_t> owners = {0};
  for (const auto& [name, input] : snapshot_of(instance / "queue")) {
    owners.insert(content_hash(view_of(input)));
  }
  const std::string file = contents_of(instance / "state");
  StateReader outer{file};
  const std::uint64_t hash = outer.number();
  StateReader sections{outer.string()};
  CHECK(hash == content_hash(view_of(sections.rest)));

  std::set<std::uint64_t> seen;
  for (std::uint64_t left = sections.number(); left > 0; --left) {
    seen.insert(sections.number());
    const std::string_view name = sections.string();
    const bool fits =
        fits_its_type<framework::Setup, framework::EntryHistory, Tokens, KnownFields, Frontier,
                      concolic::BranchFilter, concolic::TraceQueue, grey::Seed,
                      operands::PatchProgress, operands::ValidChecks, operands::Checksums>(
            name, view_of(sections.string()));
    CHECK_MESSAGE(fits, std::string(name));
  }
  CHECK(sections.rest.empty());
  CHECK((seen == owners));
}

TEST_CASE_FIXTURE(RecordsCampaign, "each stored campaign opens whole, and goes on fuzzing") {
  const auto archives = files_in(BRAID_SOURCE_DIR "/tests/framework/campaigns/stored");
  REQUIRE_FALSE(archives.empty());
  for (const fs::path& archive : archives) {
    INFO(archive.filename());
    fs::remove_all(out);
    REQUIRE(run_command({"tar", "--no-same-owner", "-xf", archive}, dir.path()).status == 0);
    fs::copy(out, dir / "before", fs::copy_options::recursive);
    const std::string said = fuzz({"-i", "-", "-j", "2", "--execs", "2"});
    for (const char* word : {"damaged", "missing", "skipped", "numbered", "options differ"}) {
      CHECK_MESSAGE(!contains(said, word), said);
    }

    for (const std::string instance : {"default", "default-2"}) {
      const std::string old = "../before/" + instance;
      check_state(out / old);
      CHECK(framework::StoredTarget::decode(contents_of(out / old / "target.json")).has_value());
      for (const char* folder : {"queue", "crashes"}) {
        CHECK((snapshot_of(out / instance / folder) == snapshot_of(out / old / folder)));
      }
      CHECK(contents_of(out / instance / "plot_data")
                .starts_with(contents_of(out / old / "plot_data")));
      CHECK(figure("/execs", instance) > figure("/execs", old));
      for (const char* kept : {"/entries", "/next_entry", "/crashes", "/parts/havoc/execs",
                               "/parts/tracer/queries", "/parts/input-to-state/work"}) {
        CHECK_MESSAGE(figure(kept, instance) == figure(kept, old), kept);
      }
    }
    CHECK(figure("/crashes") + figure("/crashes", "default-2") > 0);

    fuzz({"--seed", "1", "--execs", "5000"});
    CHECK(includes(snapshot_of(out / "default/crashes"),
                   snapshot_of(dir / "before/default/crashes")));
    CHECK(figure("/parts/havoc/execs") > figure("/parts/havoc/execs", "../before/default"));
    CHECK(figure("/edges") > figure("/edges", "../before/default"));
    fs::remove_all(dir / "before");
  }
}

}  // namespace
}  // namespace braid::test
