#include <braid/framework/loop/campaign.hpp>

#include <malloc.h>

#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>
#include <braid/framework/store/seed_files.hpp>
#include <braid/framework/store/stored_target.hpp>

namespace braid::framework::loop {

Campaign::Campaign(std::string name)
    : config(std::move(name)),
      session{config.settings,
              [this](const std::string& line) {
                if (loading) loading->erase();
                display.notice(line);
              },
              [this] { return stop.should_stop(); }} {}

void Campaign::supervise(const std::function<void()>& fuzz, const std::function<void()>& release) {
  using Kind = InstanceMessage::Kind;
  config.declarations.begin_part(stage.importing.name);
  config.declarations.counter("imported", stage.importing.effort.paths);

  const auto be_instance = [&](const Assignment& assignment, const MessageSocket& supervisor) {
    meter = {};
    instance = std::make_unique<Instance>(config.settings, assignment);
    display.notice = [&](const std::string& line) { supervisor.send({Kind::notice, line}); };
    display.update = [&](const Status& status) {
      const bool exhausted = instance->is_exhausted_at(meter.totals.execs);
      supervisor.send({Kind::status, {}, status, meter.session_execs(), exhausted});
    };
    InstanceMessage ending = InstanceMessage::ending_of(fuzz);
    if (ending.kind == Kind::finished && stop.found_awaited_crash()) {
      ending.kind = Kind::found_crash;
    } else if (ending.kind == Kind::finished && stop.interrupted()) {
      ending.kind = Kind::interrupted;
    }
    // The process exits without running destructors.
    release();
    instance.reset();
    store.reset();
    loading.reset();
    supervisor.send(ending);
  };
  framework::supervise(session, [this](const Status& status) { show(status); }, be_instance);
  const bool has_begun = !last_status_.instances.empty();
  if (!has_begun && stop.out_of_time()) stopped_while_starting();
}

std::vector<InputFile> Campaign::open(const std::string& program) {
  if (!instance) instance = std::make_unique<Instance>(settings());
  session.program_hash = hash_of_program(program);
  std::ranges::for_each(config.declarations.notices(), session.notice);

  std::vector<InputFile> seeds = list_seeds(settings());
  auto opened = std::make_unique<CampaignStore>(config, session, meter.totals);
  if (seeds.empty()) check_start_without_seeds(settings(), opened->output);
  store = std::move(opened);
  meter.continue_from_totals();
  if (std::string& extension = config.settings.target.extension; extension.empty()) {
    extension = input_extension(seeds, store->output, instance->team().folder(Team::first));
  }
  recall_seed_survey();
  instance->join(session, *store);

  if (instance->opens_the_campaign()) {
    const std::size_t entries = store->output.files(Folder::queue).size();
    loading.emplace(entries == 0 ? "running the seeds" : "resuming",
                    entries + seeds.size() + instance->saved_findings(store->output).size());
  }
  return seeds;
}

// The first instance stores what the seeds have shown before the others start. A changed target may
// end in another way, but it keeps the time that the entries have needed.
void Campaign::recall_seed_survey() {
  const bool is_first = instance->is_first();
  Target known;
  if (!is_first || !store->output.files(Folder::queue).empty()) {
    auto stored = StoredTarget::in_folder(instance->team().folder(Team::first));
    if (stored) known = std::move(stored->target);
  }
  if (is_first && store->resumption.target_changed) known.idle = Target::Idle::undecided;
  config.settings.target.adopt_seed_survey(known);
}

void Campaign::begin(std::size_t resumed_entries, std::size_t seeds, std::size_t edges) {
  loading.reset();
  began_at_ = meter.session_seconds();
  if (instance->opens_the_campaign()) {
    const Team& team = instance->team();
    const std::string inputs = resumed_entries > 0
                                   ? "resuming from " + counted(resumed_entries + seeds, "entry")
                                   : "starting from " + counted(seeds, "seed");
    std::string folders = store->output.root();
    if (team.size() > 1) {
      folders += (team.size() > 2 ? " ... " : " and ") + team.folder(team.size()).native();
    }
    session.notice(fmt::format("{} with {} (--seed {}); results go to {}", inputs,
                               counted(edges, "edge"), settings().random_seed.value_or(0),
                               printable(folders)));
  }
  if (settings().is_main) instance->become_main(store->output);
  instance->journal().announce_all();
  meter.begin_cycle(resumed_entries);
  stop.note_find();
}

void Campaign::stopped_while_starting() const {
  if (instance && !instance->opens_the_campaign()) return;
  if (stop.out_of_time()) {
    throw std::runtime_error(
        "nothing was fuzzed: the time ran out while the target started or the stored inputs ran; "
        "give the campaign more time");
  }
  const std::string message = "nothing was fuzzed: the campaign was stopped while it started";
  if (settings().findings.fail) throw std::runtime_error(message);
  session.notice(message);
}

void Campaign::warn_of_one_path(std::string_view target_said) const {
  if (!instance->is_first()) return;
  session.notice(fmt::format(
      "warning: all {} have taken the same path, so the target may be rejecting its command line "
      "or the seeds; check them with `braid run --show-output`{}",
      counted(meter.session_execs(), "run"), target_said));
}

// The first runs are slow anyway, since their code has yet to be translated.
bool Campaign::wants_advice() const {
  constexpr double seconds_of_warming_up = 3;
  return !has_advised_ && instance->is_first() &&
         meter.session_seconds() - began_at_ >= seconds_of_warming_up;
}

void Campaign::advise(const std::vector<std::string>& lines) {
  has_advised_ = !lines.empty();
  for (const std::string& line : lines) session.notice(line);
}

void Campaign::give_verdict() const {
  const FindingPolicy& policy = settings().findings;
  const std::uint64_t count = last_status_.open_findings;
  if (!policy.fail || count == 0) return;
  throw FailedOnFindings(
      fmt::format("{}{} in {}", counted(count, "finding"),
                  policy.known_files.empty() ? "" : " that --known does not list",
                  quoted(settings().output)),
      policy.status_for(last_status_.first_finding));
}

std::uint64_t Campaign::execs_left() const {
  const std::optional<std::uint64_t> execs = settings().execs;
  if (!execs) return std::numeric_limits<std::uint64_t>::max();
  return *execs - std::min(*execs, meter.session_execs());
}

Origin Campaign::origin(const EntryInfo& parent, std::string_view provenance) const {
  const std::string moment = meter.moment();
  if (!provenance.empty()) {
    return {.label = fmt::format("{},{}", provenance, moment),
            .depth = 1,
            .effort = &stage->effort,
            .is_import = true};
  }
  const std::uint32_t source = parent.file.value_or(parent.source);
  return {fmt::format("src:{:06},{},op:{}", source, moment, stage->name), parent.depth + 1,
          &stage->effort, source, parent.transient() ? std::nullopt : std::optional(parent.id)};
}

std::uint32_t Campaign::save_entry(std::string_view label, ByteView input, bool is_find) {
  const std::uint32_t number = store->add_entry(label, input);
  if (is_find) {
    meter.count_find();
    stop.note_find();
  }
  if (is_find && !stage.is_importing()) {
    instance->journal().announce(store->output.files(Folder::queue).at(number).filename().native());
  }
  // Checking at once leaves the rest of the disk's reserve for the last statistics.
  store->output.check_room();
  return number;
}

void Campaign::rewrite_entry(const EntryInfo& entry, ByteView input) {
  if (!entry.file) return;
  instance->journal().equate(content_hash(input), entry.hash);
  store->output.rewrite(Folder::queue, *entry.file, input);
}

std::filesystem::path Campaign::file_of(const EntryInfo& entry) const {
  return entry.file ? store->output.files(Folder::queue).at(*entry.file) : std::filesystem::path();
}

bool Campaign::claim(const EntryInfo& entry) {
  return entry.transient() || instance->journal().claim(stage->name, entry.hash);
}

bool Campaign::claim_once(const EntryInfo& entry) {
  return entry.transient() || instance->journal().claim_once(stage->name, entry.hash);
}

void Campaign::publish(Status& status) {
  constexpr double status_period = 0.25;  // Seconds.
  const double now = meter.session_seconds();
  next_status_ = now + status_period;
  stage.credit_time();
  meter.totals.next_entry = store->output.next_number(Folder::queue);
  meter.report(status);
  store->findings.report(status);
  status.fuzzer = config.name;
  status.command = printable(fmt::to_string(fmt::join(settings().target.command, " ")));
  status.entries = store->output.files(Folder::queue).size();
  const Target& target = settings().target;
  if (target.idle == Target::Idle::is_exit) status.facts.emplace_back("runs end", "by going idle");
  if (!target.timeout_ms && target.implicit_timeout_ms != Target::default_timeout_ms) {
    status.facts.emplace_back("timeout",
                              with_commas(target.time_limit_ms()) + " ms, for a slow seed");
  }
  for (const auto& [role, slot] : config.declarations.switches()) {
    if (role == Role::stage && slot->enabled) status.stages.emplace_back(slot->name, slot->effort);
  }

  stop.note(status);
  show(status);
  if (status.final || store->statistics_due(now)) {
    store->write_statistics(status, meter.slowest_run, now);
    // One hard query can take hundreds of megabytes, which the C library would keep for good.
    malloc_trim(0);
  }
  if (!status.final) store->output.check_room();
}

void Campaign::show(const Status& status) {
  last_status_ = status;
  display.update(status);
}

}  // namespace braid::framework::loop
