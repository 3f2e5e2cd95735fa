#include "report/campaign_command.hpp"

#include <unistd.h>

#include <algorithm>
#include <span>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <fmt/format.h>

#include <braid/base/error.hpp>
#include <braid/base/files.hpp>
#include <braid/base/text.hpp>
#include <braid/framework/command_line/command_line.hpp>
#include <braid/framework/command_line/shell.hpp>

namespace braid::report {
namespace {

namespace fs = std::filesystem;

struct Arguments {
  std::string campaign;
  std::string output;
  std::string format;
};

// Passes on only the word being typed and its flag. Any other word would be taken for a target's.
std::string completions(const CLI::App& app, std::span<const std::string> words) {
  const bool after_flag = words.size() > 1 && words[words.size() - 2].starts_with('-');
  if (words.empty() || (!after_flag && !words.back().starts_with('-'))) return "directories\n";
  return framework::complete(app, words.last(after_flag ? 2 : 1), {});
}

// Returns nothing if the command is already done, as after --help.
std::optional<Arguments> read_arguments(std::vector<std::string> words,
                                        const CampaignCommand& command) {
  Arguments arguments;
  CLI::App app(command.summary, command.name);
  app.add_option("OUT", arguments.campaign, "The folder that a fuzzer had as -o")
      ->type_name("DIR")
      ->required();
  app.add_option("-o,--output", arguments.output, "The file to write")
      ->type_name("FILE")
      ->required();
  const std::string choices = fmt::to_string(fmt::join(command.formats, "|"));
  if (!choices.empty()) {
    app.add_option("--format", arguments.format, "Its format")->type_name(choices)->required();
  }
  framework::add_shell_options(app);

  if (!words.empty() && words.front() == framework::complete_flag) {
    fmt::print("{}", completions(app, {words.begin() + 1, words.end()}));
    return std::nullopt;
  }
  try {
    std::ranges::reverse(words);
    app.parse(words);
  } catch (const CLI::CallForHelp&) {
    fmt::print("{}", app.help());
    return std::nullopt;
  } catch (const CLI::Success&) {
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw UsageError(fmt::format("{}; see {} --help", printable(error.what()), command.name));
  }
  if (!choices.empty() && std::ranges::count(command.formats, arguments.format) == 0) {
    throw UsageError(fmt::format("--format takes {}, not {}", fmt::join(command.formats, " or "),
                                 quoted(arguments.format)));
  }
  return arguments;
}

// Whether the file would be part of the campaign's folder, where it could be taken for an input.
bool belongs_to(const StoredCampaign& campaign, const fs::path& file) {
  constexpr std::string_view own_files[] = {"fuzzer_stats", "journal",     "plot_data",   "state",
                                            "stats.json",   "target.json", "fuzzer_setup"};
  return std::ranges::any_of(campaign.instances(), [&](const fs::path& instance) {
    const fs::path within = file.lexically_relative(fs::weakly_canonical(instance));
    const std::string first = within.empty() ? "" : *within.begin();
    return std::ranges::count(own_files, first) > 0 || first == "queue" || first == "crashes" ||
           first == "hangs" || first == "oom" || first == "flaky";
  });
}

bool is_stream(const fs::path& file) {
  std::error_code absent;
  return fs::is_other(fs::status(file, absent));
}

// Checks the output path now, so that writing it cannot fail or do harm after the work is done.
fs::path destination(const std::string& output, const StoredCampaign& campaign) {
  const auto refuse = [&](std::string_view reason) {
    throw UsageError(fmt::format("cannot write {}: {}; give another -o", quoted(output), reason));
  };
  if (is_stream(output)) return fs::absolute(output);
  std::error_code error;
  fs::path file = fs::weakly_canonical(fs::current_path() / output, error);
  if (error) refuse(error.message());
  if (!file.has_filename() || fs::is_directory(file, error)) refuse("it is a folder");
  if (belongs_to(campaign, file)) refuse("it would be part of the campaign");
  const bool exists = fs::exists(file, error);
  if (fs::equivalent(file, campaign.target().command.front(), error)) refuse("it is the target");
  if (access(file.parent_path().c_str(), W_OK) != 0 ||
      (exists && access(file.c_str(), W_OK) != 0)) {
    refuse(std::generic_category().message(errno));
  }
  if (!fs::is_directory(file.parent_path(), error)) refuse("its folder is a file");
  return file;
}

void write_whole(const fs::path& file, const std::string& contents) {
  if (is_stream(file)) return write_file(file, view_of(contents));
  const fs::path draft = file.parent_path() / fmt::format(".braid-draft-{}", getpid());
  try {
    write_file(draft, view_of(contents));
    fs::rename(draft, file);
  } catch (const std::system_error& error) {
    unlink(draft.c_str());
    throw std::system_error(error.code(), "cannot write " + quoted(file.native()));
  }
}

}  // namespace

int run_command(int argc, const char* const* argv, const CampaignCommand& command) {
  return exit_status_of(command.name, [&] {
    const std::optional<Arguments> arguments = read_arguments({argv + 1, argv + argc}, command);
    if (!arguments) return;
    const StoredCampaign campaign(arguments->campaign);
    const fs::path file = destination(arguments->output, campaign);
    try {
      write_whole(file, command.compose(campaign, arguments->format));
    } catch (const Stopped&) {
      throw std::runtime_error(
          fmt::format("interrupted, so {} has not been written", quoted(arguments->output)));
    }
    fmt::print(stderr, "Wrote {}\n", printable(arguments->output));
  });
}

}  // namespace braid::report
