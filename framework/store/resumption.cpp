#include <braid/framework/store/resumption.hpp>

#include <algorithm>

#include <fmt/format.h>

#include <braid/base/text.hpp>
#include <braid/framework/store/entry_name.hpp>
#include <braid/framework/store/status_files.hpp>
#include <braid/framework/store/stored_target.hpp>
#include <braid/framework/team/peer_queue.hpp>

namespace braid::framework {
namespace {

namespace fs = std::filesystem;

// Limits and permissions are left out: they change how a few runs end, not what the code does.
std::uint64_t hash_of_options(Target target) {
  target.command.front().clear();  // The program has a hash of its own.
  std::vector lists{target.command, target.environment, target.preloads, target.cover,
                    target.no_cover};
  lists.push_back({target.argv0, target.sysroot, target.check_heap ? "check-heap" : "",
                   fmt::to_string(fmt::join(target.fuzzed_arguments, ","))});
  if (!target.passed_variables.empty()) lists.push_back(target.passed_variables);
  if (target.inherit_env) lists.push_back({"inherit-env"});
  if (target.optional_arguments) lists.push_back({"optional-args"});
  if (!target.socket.empty()) lists.push_back({"socket", target.socket});
  if (!target.calls.empty()) lists.push_back({"call", target.calls});
  return content_hash(Archive::save(lists));
}

class Resumer {
 public:
  Resumer(OutputDirectory& output, const Session& session, const Declarations& declarations,
          Totals& totals)
      : output_(output), session_(session), declarations_(declarations), totals_(totals) {}

  Resumption resume() {
    restore_statistics();
    restore_numbering();
    restore_plot();
    catch_up_with_names();
    Resumption resumption;
    if (output_.files(Folder::queue).empty()) return resumption;

    resumption = restore_state();
    if (!missing_.empty()) {
      session_.notice(fmt::format("{} {} missing, and rebuilt from the inputs",
                                  fmt::join(missing_, ", "), missing_.size() > 1 ? "are" : "is"));
    }
    return resumption;
  }

 private:
  std::optional<std::string> read(const std::string& name) {
    std::optional<std::string> text = stored_text(output_.root() / name);
    if (!text) missing_.push_back(quoted(name));
    return text;
  }

  void restore_statistics() {
    const auto text = read("stats.json");
    if (text && !restore_stats(*text, totals_, declarations_)) {
      session_.notice("stats.json is damaged, so the parts' counters start again");
    }
  }

  // A peer that has read up to some number would miss a new entry below it.
  void restore_numbering() {
    output_.retire_numbers_below(totals_.next_entry);
    const std::string& sync = session_.settings.sync;
    std::error_code error;
    const std::string name = fs::canonical(output_.root(), error).filename();
    for (fs::directory_iterator peer(sync, error); !error && peer != fs::directory_iterator();
         peer.increment(error)) {
      output_.retire_numbers_below(PeerQueue::bookmark_of(*peer, name));
    }
    if (const std::size_t strays = output_.adopt_strays()) {
      session_.notice(
          fmt::format("numbered {} that had been put into queue/", counted(strays, "file")));
    }
    if (!sync.empty()) output_.fill_gaps();
  }

  void restore_plot() {
    const auto text = read("plot_data");
    if (!text) return;
    const std::string sound = restore_plot_data(*text, totals_);
    if (sound == *text) return;
    session_.notice("plot_data is damaged, so only its sound rows are kept");
    output_.put("plot_data", view_of(sound));
  }

  // The statistics are a few seconds behind after a kill, and time must not run backwards.
  void catch_up_with_names() {
    for (const Folder folder : all_folders) {
      for (const auto& [number, file] : output_.files(folder)) {
        const EntryName name = EntryName::parse(file.filename().native()).value_or(EntryName{});
        advance(totals_, static_cast<double>(name.milliseconds) / 1000, name.execs);
      }
    }
  }

  Resumption restore_state() {
    const std::optional<Setup> described = read_target();
    const auto text = read("state");
    std::optional<SavedState> state = text ? SavedState::decode(view_of(*text)) : std::nullopt;
    if (text && !state) {
      session_.notice("the file 'state' is damaged, so it is rebuilt from the inputs");
    }

    const Setup now = Setup::of(session_, declarations_);
    std::tuple saved{described.value_or(now), Libraries{}};
    if (state) state->get(SavedState::campaign, saved);
    const Setup& before = std::get<Setup>(saved);

    using enum Resumption::Memory;
    Resumption resumption = state ? Resumption{std::move(*state), intact} : Resumption{};
    resumption.libraries = std::get<Libraries>(saved);
    resumption.target_changed =
        target_has_changed(before, now, resumption.libraries.remove_changed());
    const bool has_new_stages = parts_have_changed(before, now);
    if (resumption.target_changed || has_new_stages) {
      resumption.memory = outdated;
      resumption.state.keep_only(EntryHistory::name);
    }
    return resumption;
  }

  // Makes a setup from target.json, in case the state is lost. That file does not list the parts,
  // so they count as unchanged.
  std::optional<Setup> read_target() {
    const auto text = read("target.json");
    if (!text) return std::nullopt;
    const std::optional<StoredTarget> stored = StoredTarget::decode(*text);
    if (!stored) {
      session_.notice("target.json is damaged, so it is written again");
      return std::nullopt;
    }
    Setup setup = Setup::of(session_, declarations_);
    setup.program_hash = stored->program_hash;
    setup.options_hash = hash_of_options(stored->as_fuzzed());
    return setup;
  }

  [[nodiscard]] bool target_has_changed(const Setup& before, const Setup& now,
                                        const std::vector<std::string>& libraries) const {
    std::vector<std::string> changes;
    if (before.program_hash != now.program_hash) changes.emplace_back("the program's file differs");
    for (const std::string& library : libraries) changes.push_back(quoted(library) + " differs");
    if (before.options_hash != now.options_hash) {
      changes.emplace_back("its arguments or options differ");
    }
    if (changes.empty()) return false;
    session_.notice(fmt::format(
        "the target has changed since the campaign last ran ({}); the inputs are kept, and every "
        "stage starts on them afresh",
        fmt::join(changes, ", ")));
    return true;
  }

  // Returns whether a stage or a technique is new. The saved state is then outdated, since the new
  // part has not seen the entries and branches that it marks as done.
  [[nodiscard]] bool parts_have_changed(const Setup& before, const Setup& now) const {
    const auto lacking = [](std::vector<std::string> names, const Setup& setup) {
      std::erase_if(names, [&](auto& name) { return std::ranges::count(setup.parts, name) > 0; });
      std::ranges::transform(names, names.begin(), printable);
      return names;
    };
    const std::vector<std::string> gained = lacking(now.parts, before);
    const std::vector<std::string> gone = lacking(before.parts, now);
    if (gained.empty() && gone.empty()) return false;

    const bool matters = std::ranges::any_of(declarations_.switches(), [&](const auto& part) {
      return (part.role == Role::stage || part.role == Role::technique) &&
             std::ranges::count(gained, part.slot->name) > 0;
    });
    std::vector<std::string> changes;
    if (!gained.empty()) changes.push_back(fmt::format("now with {}", fmt::join(gained, ", ")));
    if (!gone.empty()) changes.push_back(fmt::format("now without {}", fmt::join(gone, ", ")));
    session_.notice(fmt::format(
        "the parts have changed since the campaign last ran ({}){}", fmt::join(changes, "; "),
        matters ? "; the inputs are kept, and every stage starts on them afresh" : ""));
    return matters;
  }

  OutputDirectory& output_;
  const Session& session_;
  const Declarations& declarations_;
  Totals& totals_;
  std::vector<std::string> missing_;
};

}  // namespace

Setup Setup::of(const Session& session, const Declarations& declarations) {
  Setup setup{session.program_hash, hash_of_options(session.settings.target), {}};
  for (const auto& [role, slot] : declarations.switches()) {
    const bool leaves_no_trace = role == Role::speed_up || role == Role::scheduler;
    if (slot->enabled && !leaves_no_trace) setup.parts.push_back(slot->name);
  }
  return setup;
}

Resumption resume(OutputDirectory& output, const Session& session, const Declarations& declarations,
                  Totals& totals) {
  return Resumer(output, session, declarations, totals).resume();
}

std::optional<std::string> stored_text(const fs::path& file) try {
  constexpr std::size_t largest_file = std::size_t{4} << 30;
  if (!fs::exists(file)) return std::nullopt;
  return std::string(text_of(fs::is_regular_file(file) ? read_file(file, largest_file) : Bytes{}));
} catch (const std::system_error&) {
  return "";
}

}  // namespace braid::framework
