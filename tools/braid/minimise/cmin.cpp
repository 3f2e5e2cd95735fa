// `braid cmin`: copies the few inputs of a corpus that keep all its edges.
#include <algorithm>
#include <map>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/progress_bar.hpp>
#include <braid/base/text.hpp>
#include <braid/executors/captures/capture_seeds.hpp>
#include <braid/framework/command_line/command_line.hpp>

#include "minimise/corpus_files.hpp"
#include "minimise/request.hpp"
#include "minimise/selection.hpp"
#include "replay/replayer.hpp"
#include "replay/tool_session.hpp"
#include "subcommands.hpp"
#include "support/stored_campaign.hpp"

namespace braid::minimise {
namespace {

struct Options : Request {
  [[nodiscard]] bool wants(Outcome outcome) const {
    return all || outcome == (only_crashes ? Outcome::crash : Outcome::exit);
  }
  [[nodiscard]] std::set<std::string> folders() const {
    if (all) return {"queue", "crashes", "hangs", "oom"};
    return {only_crashes ? "crashes" : "queue"};
  }

  bool all = false;
  bool only_crashes = false;
};

// What the first run of each input showed.
struct Survey {
  std::map<Outcome, std::vector<std::string>> left_out;
  EdgeSet edges;
  EdgeSet all_edges;  // With those of the inputs that were left out.
  std::uint64_t inputs = 0;
  std::uint64_t bytes = 0;
  std::vector<EntryId> idle;  // Those that were taken for hangs, because they went idle.
  std::uint64_t exits_with_0 = 0;
};

// Only the campaign's own fuzzer has the observers for those.
void drop_users_domains(std::vector<std::string>& domains) {
  std::erase_if(domains, [](const std::string& name) {
    if (name == "edges" || std::ranges::count(emulated_domain_names, name) > 0) return false;
    fmt::print(stderr, "warning: the features of the campaign's domain {} are not kept\n",
               quoted(name));
    return true;
  });
}

// Returns false if it printed the help.
bool read_options(int argc, const char* const* argv, Options& options, Replayer& replayer) {
  Declarations declarations;
  declarations.option({"-i,--input", "DIR", "A corpus, or a fuzzer's output directory"},
                      options.input);
  declarations.option({"-o,--output", "DIR", "A new or empty folder for the chosen inputs"},
                      options.output);
  declarations.option({"--hit-counts", "", "Also keep each class of hit counts of each edge"},
                      options.hit_counts);
  declarations.option({"-A,--all", "", "Choose among findings too, each kind apart"}, options.all);
  declarations.option({"-C,--crashes", "", "Choose among crashes only"}, options.only_crashes);
  declare_coverage_option(declarations, options.target);
  options.declare_target(declarations);
  replayer.declare(declarations);

  auto command = read_command_line(
      argc, argv, {"braid cmin", "Copies a few inputs that between them take every edge."},
      declarations);
  if (!command) return false;
  const bool timeout_given = options.target.timeout_ms.has_value();
  const bool from_campaign = command->empty();
  const bool coverage_given = !options.target.coverage.empty();
  if (options.input.empty() || options.output.empty() ||
      !complete_target(options.target, std::move(*command), options.input)) {
    throw UsageError(
        "name the corpus, the output and, unless the corpus is a campaign's, the program, as in: "
        "braid cmin -i corpus -o small -- readelf -a @@");
  }
  if (from_campaign && options.only_crashes && !timeout_given) {
    options.target.extend_time_limit(options.target.ample_time_ms());
  }
  if (!coverage_given) drop_users_domains(options.target.coverage);
  replayer.record_domains(options.target.coverage);
  if (options.all && options.only_crashes) throw UsageError("give --all or --crashes, not both");
  if (lies_in(options.output, options.input)) {
    throw UsageError(
        fmt::format("the output {} is within the input, which is never changed; give another -o",
                    quoted(options.output)));
  }
  return true;
}

Survey run_each(const Options& options, std::span<const InputFile> files, Replayer& replayer,
                Selection& selection) {
  Survey survey;
  ProgressBar progress("running", files.size());
  for (EntryId index = 0; index < files.size(); ++index) {
    const Bytes input = read_input(files[index], options.target.max_len);
    const Replayer::Run run = replayer.run(files[index], input);
    survey.all_edges.insert(run.coverage);
    if (run.is_idle_hang()) survey.idle.push_back(index);
    if (run.outcome == Outcome::exit && run.code == 0) ++survey.exits_with_0;
    if (options.wants(run.outcome)) {
      selection.add(index, input.size(), run);
      survey.edges.insert(run.coverage);
      ++survey.inputs;
      survey.bytes += input.size();
    } else {
      survey.left_out[run.outcome].push_back(files[index].name);
    }
    progress.set(index + 1, counted(survey.edges.size(), "edge"));
  }
  return survey;
}

void tell_what_was_left_out(const Survey& survey, std::size_t results_left) {
  constexpr std::size_t most_names = 5;
  for (const auto& [outcome, names] : survey.left_out) {
    std::string list;
    for (std::size_t index = 0; index < std::min(names.size(), most_names); ++index) {
      list += (index > 0 ? ", " : "") + quoted(names[index]);
    }
    const char* ending = outcome == Outcome::crash     ? "crashed"
                         : outcome == Outcome::exit    ? "did not crash"
                         : outcome == Outcome::timeout ? "timed out"
                                                       : "ran out of memory";
    fmt::print("left out {} that {}: {}{}\n", counted(names.size(), "input"), ending, list,
               names.size() > most_names ? ", ..." : "");
  }
  if (const std::size_t lost = survey.all_edges.size() - survey.edges.size()) {
    fmt::print("those alone take {}; --all keeps them too\n", counted(lost, "edge"));
  }
  if (results_left > 0) {
    fmt::print("passed over {} in crashes/, hangs/ and oom/; --all takes them too\n",
               counted(results_left, "file"));
  }
}

void minimise_corpus(Options& options, Replayer& replayer) {
  CorpusFiles corpus(options.input, options.folders());
  std::vector<InputFile>& files = corpus.inputs;
  if (files.empty()) {
    throw UsageError(fmt::format("there are no {} in {}",
                                 options.only_crashes ? "crashes" : "inputs",
                                 quoted(options.input)));
  }
  std::ranges::stable_partition(files, [](const InputFile& file) {
    std::error_code left_to_the_reader;
    return !std::filesystem::is_empty(file.path, left_to_the_reader);
  });
  options.admit(files);
  if (options.target.extension.empty()) options.target.extension = corpus.extension;
  const auto read = [&](EntryId index) { return read_input(files[index], options.target.max_len); };

  NewCorpus output(options.output);
  replayer.prepare_for(files);
  replayer.start(options.target);
  files = captures::unpack(std::move(files), replayer.session());
  Selection selection(options.hit_counts);
  Survey survey = run_each(options, files, replayer, selection);
  // Without a campaign's decision, the majority decides whether going idle is a hang. Unlike seeds,
  // a viewer's corpus may well hold a few inputs that make it exit.
  if (options.target.idle == Target::Idle::undecided && survey.idle.size() > survey.exits_with_0 &&
      !replayer.survey({}).run(read(survey.idle.front())).failed()) {
    selection = Selection(options.hit_counts);
    survey = run_each(options, files, replayer, selection);
  }
  replayer.verify();
  tell_what_was_left_out(survey, corpus.results_left);
  if (survey.inputs == 0) {
    throw UsageError(options.only_crashes ? "no input crashes; give the flags that the campaign had"
                                          : "every input crashes, times out or runs out of memory; "
                                            "give --all, or raise --timeout");
  }
  if (survey.edges.empty())
    throw UsageError("no input takes an edge; check --cover and --no-cover");

  const Selection::Choice choice =
      selection.choose([&](EntryId index) { return replayer.run(files[index], read(index)); });
  std::uint64_t bytes = 0;
  for (const EntryId index : choice.inputs) {
    const Bytes input = read(index);
    output.add(files[index].path.filename(), input);
    bytes += input.size();
  }
  output.complete();

  if (choice.unsteady > 0) {
    fmt::print(stderr, "warning: {} took other edges on a second run, so some edges are chance\n",
               counted(choice.unsteady, "chosen input"));
  }
  fmt::print("kept {} of {} ({} of {}), with all {}, in {}\n", with_commas(choice.inputs.size()),
             counted(survey.inputs, "input"), with_commas(bytes), counted(survey.bytes, "byte"),
             counted(survey.edges.size(), "edge"), printable(options.output));
}

}  // namespace
}  // namespace braid::minimise

int braid::braid_cmin(int argc, const char* const* argv) {
  return exit_status_of("braid cmin", [&] {
    minimise::Options options;
    Replayer replayer;
    try {
      if (read_options(argc, argv, options, replayer)) minimise_corpus(options, replayer);
    } catch (const Stopped&) {
      // Not a success, or a script might go on to replace the corpus with nothing.
      throw std::runtime_error("stopped before the end, so nothing was written");
    }
  });
}
