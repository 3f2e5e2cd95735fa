// Resuming a campaign that something has happened to.
#include <fstream>

#include <doctest/doctest.h>

#include <braid/framework/store/entry_name.hpp>
#include <braid/framework/store/saved_state.hpp>
#include <braid/stages/concolic/branch_filter.hpp>
#include <braid/stages/grey/seed.hpp>

#include "campaign.hpp"

namespace braid::test {
namespace {

namespace fs = std::filesystem;

// Input-to-state alone, on the seed alone, soon has nothing more to do.
const Words finite = {"--seed", "1", "--disable", "havoc,grey-concolic,tracer,new-edges"};

std::uint32_t number_of(const std::string& name) {
  return framework::EntryName::parse(name).value_or(framework::EntryName{}).number;
}

struct Resumed : RecordsCampaign {
  Resumed() { fuzz({"--seed", "1", "--execs", "6000"}); }

  // The branch filter, and the grey-box cursors of each entry that has some, as they are saved.
  [[nodiscard]] Snapshot progress() const {
    using framework::SavedState;
    const SavedState state =
        SavedState::decode(view_of(contents_of(out / "default/state"))).value_or(SavedState{});
    std::tuple<concolic::BranchFilter> filter;
    state.get(SavedState::campaign, filter);
    Snapshot progress;
    progress["filter"] = text_of(Archive::save(std::get<0>(filter)));
    for (const auto& [name, input] : snapshot_of(queue)) {
      std::tuple<grey::Seed> seed;
      state.get(content_hash(view_of(input)), seed);
      if (std::get<0>(seed).visited) progress[name] = text_of(Archive::save(std::get<0>(seed)));
    }
    return progress;
  }

  void swap_in_minimised_queue() const {
    const Finished cmin = run_command(
        {program("braid"), "cmin", "-i", queue, "-o", dir / "few", "--", records, "@@"});
    REQUIRE_MESSAGE(cmin.status == 0, cmin.err);
    fs::remove_all(queue);
    fs::rename(dir / "few", queue);
  }
};

TEST_CASE_FIXTURE(Resumed,
                  "an intact campaign resumes with its ids, bytes, counters, cursors and filter") {
  const Snapshot before = snapshot_of(queue);
  const std::uint64_t traces = figure("/parts/tracer/traces");
  const Snapshot tried = progress();
  REQUIRE(tried.size() > 2);
  REQUIRE(tried.at("filter").size() > 1000);
  CHECK_FALSE(contains(fuzz({"--execs", "1"}), "same path"));
  CHECK((progress() == tried));
  const std::uint64_t execs = figure("/execs");
  CHECK(execs > 6000);

  const std::string said = fuzz({"--execs", "3000"});
  for (const char* word : {"damaged", "missing", "changed", "skipped"}) {
    CHECK_MESSAGE(!contains(said, word), said);
  }
  CHECK(includes(snapshot_of(queue), before));
  CHECK(figure("/execs") == execs + 3000);
  CHECK(figure("/parts/tracer/traces") >= traces);
}

TEST_CASE_FIXTURE(Resumed,
                  "each file is rebuilt if it is cut short, has a bit flipped or is gone") {
  fs::rename(out, dir / "sound");
  const Snapshot entries = snapshot_of(dir / "sound/default/queue");
  const Snapshot crashes = snapshot_of(dir / "sound/default/crashes");
  const auto last =
      framework::EntryName::parse(entries.rbegin()->first).value_or(framework::EntryName{});

  for (const std::string file :
       {"state", "stats.json", "target.json", "plot_data", "journal", "fuzzer_stats"}) {
    for (const std::string harm : {"cut", "flip", "delete"}) {
      INFO(harm, " ", file);
      fs::remove_all(out);
      fs::copy(dir / "sound", out, fs::copy_options::recursive);
      std::string contents = contents_of(out / "default" / file);
      const std::size_t middle = contents.find_first_not_of('\n', contents.size() / 2);
      if (harm == "cut") contents.resize(middle + 1);
      if (harm == "flip") contents[middle] ^= '\x80';
      dir.write("out/default/" + file, contents);
      if (harm == "delete") fs::remove(out / "default" / file);

      const std::string said = fuzz({"--execs", "1"});
      if (file != "fuzzer_stats") {  // Which is only ever written.
        CHECK_MESSAGE(contains(said, file), said);
        CHECK_MESSAGE(contains(said, harm == "delete" ? "missing" : "damaged"), said);
      }
      CHECK(!contains(said, "changed"));
      CHECK((snapshot_of(queue) == entries));
      CHECK((snapshot_of(out / "default/crashes") == crashes));
      CHECK(figure("/execs") > last.execs);
      if (harm == "flip") CHECK_MESSAGE(!contains(fuzz({"--execs", "1"}), file), log());
    }
  }
}

TEST_CASE_FIXTURE(RecordsCampaign, "a campaign resumes without its command, from any directory") {
  const Words braid = {program("braid"), "fuzz", "--no-affinity", "--execs", "500", "-o", out};
  CHECK(run_command(braid).status == 2);
  REQUIRE(
      run_command(braid + Words{"--max-len", "9", "--", "./records", "@@"}, dir.path()).status ==
      0);
  for (const fs::path& directory : {dir.path(), out}) {
    const Finished resumed = run_command(braid, directory);
    CHECK_MESSAGE(contains(resumed.err, "resuming from"), resumed.err);
    CHECK_MESSAGE(!contains(resumed.err, "changed"), resumed.err);
  }
  CHECK(figure("/execs") == 1500);
  CHECK(contains(contents_of(out / "default/target.json"), R"("max_len": 9,)"));
}

TEST_CASE_FIXTURE(RecordsCampaign, "fuzzer_stats and cmdline agree with the campaign") {
  arguments.emplace_back("two words");
  fuzz({"--seed", "1", "-E", "3000"});
  CHECK(contents_of(out / "default/cmdline") == records + "\n@@\ntwo words\n");
  const std::string stats = contents_of(out / "default/fuzzer_stats");
  for (const std::string& line :
       {"corpus_found      : " + std::to_string(figure("/entries") - 1),
        "execs_since_crash : " + std::to_string(3000 - figure("/execs_at_last_crash")),
        std::string("corpus_imported   : 0"), std::string("target_mode       : qemu")}) {
    CHECK_MESSAGE(contains(stats, line + '\n'), stats);
  }
  CHECK(contains(stats, " -E 3000 "));
}

TEST_CASE_FIXTURE(RecordsCampaign, "what has been tried is dropped when it no longer holds") {
  const std::string colourings = "/parts/input-to-state/execs";
  fuzz(finite);
  const std::uint64_t first = figure(colourings);
  REQUIRE(first > 0);
  const auto starts_afresh = [&](const Words& flags, std::string_view reason) {
    const std::uint64_t before = figure(colourings);
    const std::string said = fuzz(flags);
    CHECK_MESSAGE(contains(said, reason), said);
    CHECK_FALSE(contains(fuzz(flags), "has changed"));
    return figure(colourings) > before;
  };

  CHECK_FALSE(starts_afresh(finite + Words{"--timeout", "5000"}, "resuming from"));
  CHECK_FALSE(
      starts_afresh(finite + Words{"--disable", "fit-lengths"}, "(now without fit-lengths)"));
  CHECK(starts_afresh(finite, "the parts have changed since the campaign last ran (now with fit-"));
  arguments.emplace_back("more");
  CHECK(starts_afresh(finite, "the target has changed since the campaign last ran (its arguments"));
  std::ofstream(records, std::ios::app) << "rebuilt";
  CHECK(starts_afresh(finite, "the target has changed since the campaign last ran (the program's"));
  std::ofstream(records, std::ios::app) << "again";
  fs::remove(out / "default/state");
  CHECK(starts_afresh(finite, "(the program's file differs)"));
}

TEST_CASE_FIXTURE(RecordsCampaign,
                  "an entry on which input-to-state was stopped is finished later") {
  // The seed is one patch from a crash, and has no other way there.
  std::string nearly = solved_record(7);
  nearly[3] = 0;
  const Words flags = finite + Words{"-i", dir.write("seed", nearly), "--until-crash"};
  fuzz(flags);
  const auto found =
      framework::EntryName::parse(files_in(out / "default/crashes").at(0).filename().native());
  REQUIRE(found.value_or(framework::EntryName{}).source == 0);
  // Once it has been coloured, but before any patch.
  const std::uint64_t prepared = figure("/execs") - figure("/parts/patch-integers/execs");

  fs::remove_all(out);
  fuzz(flags + Words{"--execs", std::to_string(prepared)});
  REQUIRE(figure("/crashes") == 0);
  fuzz(flags);
  CHECK(count_named(out / "default/crashes", "src:000000") == 1);
}

TEST_CASE_FIXTURE(RecordsCampaign,
                  "an imported entry that now crashes is reported, and the rest goes on") {
  dir.write("out/default/queue/id:000000,time:0,execs:1,orig:seed", "seed");
  dir.write("out/default/queue/id:000001,sync:afl,src:000009,+cov", solved_record(15));
  const Words flags = {"--execs", "500", "--disable", "input-to-state,grey-concolic,tracer"};
  CHECK(contains(fuzz(flags), "src:000009,+cov' is not fuzzed: it crashes the target (SIGSEGV)"));
  CHECK(figure("/execs") > 500);
  fuzz(flags);
  const auto crashes = files_in(out / "default/crashes");
  REQUIRE(crashes.size() == 1);
  CHECK(contains(crashes[0].native(), "sig:11,src:000001,"));
  CHECK(contents_of(crashes[0]) == solved_record(15));
  CHECK(count_named(queue, "id:000001,") == 1);
}

TEST_CASE_FIXTURE(Resumed, "a minimised queue keeps its ids and cursors, and no id is used twice") {
  // So that some of the entries that will remain have cursors, and none is rewritten.
  const Words grey_box = {"--seed", "1", "--disable", "havoc,input-to-state,tracer,trim"};
  swap_in_minimised_queue();
  fuzz(grey_box + Words{"--execs", "6000"});
  const std::uint64_t next = figure("/next_entry");
  const std::uint64_t edges = figure("/edges");
  const Snapshot tried = progress();
  swap_in_minimised_queue();
  const Snapshot few = snapshot_of(queue);
  REQUIRE(few.size() < next);
  fuzz(grey_box + Words{"--execs", "1"});
  CHECK(figure("/edges") == edges);
  CHECK(progress().size() > 2);
  CHECK(includes(tried, progress()));

  fs::remove(files_in(queue).back());
  const Snapshot fewer = snapshot_of(queue);
  CHECK_FALSE(contains(fuzz(grey_box + Words{"--execs", "6000"}), "changed"));
  const Snapshot after = snapshot_of(queue);
  CHECK(includes(after, fewer));
  REQUIRE(after.size() > fewer.size());
  CHECK(number_of(std::next(after.begin(), std::ssize(fewer))->first) == next);
}

TEST_CASE_FIXTURE(Resumed, "files of any name that are put into the queue become entries") {
  const std::uint64_t next = figure("/next_entry");
  fs::remove_all(queue);
  dir.write("out/default/queue/da39a3ee", solved_record(1));
  dir.write("out/default/queue/id:000003,one", solved_record(2));
  dir.write("out/default/queue/id:000003,other", solved_record(3));
  const std::string said = fuzz({"-i", "-", "--execs", "1"});
  CHECK(contains(said, "numbered 2 files"));
  CHECK(contains(said, "resuming from 3 entries"));
  const auto files = files_in(queue);
  CHECK(files.at(0).filename() == "id:000003,one");
  CHECK(number_of(files.at(1).filename()) == next);
  CHECK(contents_of(files.at(2)) == solved_record(3));
}

}  // namespace
}  // namespace braid::test
