#include "support/stored_campaign.hpp"

#include <algorithm>
#include <limits>

#include <fmt/format.h>

#include <braid/base/error.hpp>
#include <braid/base/files.hpp>
#include <braid/base/text.hpp>
#include <braid/executors/target/invocation.hpp>
#include <braid/framework/store/in_flight.hpp>

namespace braid {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t largest_description = 16 << 20;

bool is_instance(const fs::path& folder) {
  std::error_code unreadable;
  return fs::is_directory(folder / "queue", unreadable);
}

std::vector<fs::path> instances_in(const fs::path& root) {
  // A fuzzer that writes to OUT itself has its other instances inside.
  const bool is_first = is_instance(root);
  std::vector<fs::path> instances;
  if (is_first) instances.push_back(root);
  std::error_code unreadable;
  for (const fs::directory_entry& each : fs::directory_iterator(root, unreadable)) {
    if (is_first && !each.path().filename().native().starts_with("instance-")) continue;
    if (is_instance(each)) instances.push_back(each);
  }
  std::ranges::sort(instances);
  return instances;
}

std::optional<Bytes> read_unless_gone(const fs::path& file) try {
  return read_file(file, std::numeric_limits<std::uint32_t>::max());
} catch (const std::system_error& error) {
  if (error.code() != std::errc::no_such_file_or_directory) throw;
  return std::nullopt;
}

void adopt_seed_survey(Target& target, const fs::path& input) try {
  const std::optional<StoredCampaign> campaign = StoredCampaign::around(input);
  if (campaign && campaign->has_program_of(target)) target.adopt_seed_survey(campaign->target());
} catch (const std::runtime_error&) {
  return;  // A command that names its program can do without the campaign.
}

}  // namespace

StoredCampaign::StoredCampaign(const fs::path& out)
    : root_(fs::absolute(out)), instances_(instances_in(root_)) {
  if (instances_.empty()) {
    throw UsageError(fmt::format("{} holds no campaign; name the folder that a fuzzer had as -o",
                                 quoted(out.native())));
  }
  for (const fs::path& instance : instances_) {
    if (!fs::exists(instance / "target.json")) continue;
    const Bytes text = read_file(instance / "target.json", largest_description);
    if (auto stored = framework::StoredTarget::decode(text_of(text))) {
      stored_ = std::move(*stored);
      return;
    }
  }
  throw UsageError(fmt::format(
      "{} has no readable target.json, which names the program; resume the campaign with "
      "`braid fuzz --execs 1` to write one",
      quoted(out.native())));
}

bool StoredCampaign::is_at(const fs::path& out) {
  return std::ranges::any_of(instances_in(out), [](const fs::path& instance) {
    std::error_code unreadable;
    return fs::exists(instance / "target.json", unreadable);
  });
}

std::optional<StoredCampaign> StoredCampaign::around(const fs::path& path) {
  std::error_code absent;
  const fs::path start = fs::canonical(path, absent);
  if (absent) return std::nullopt;
  if (is_at(start)) return StoredCampaign(start);
  for (fs::path folder = start; folder.has_relative_path(); folder = folder.parent_path()) {
    if (!is_instance(folder)) continue;
    // An instance of another fuzzer has no target.json, but one beside it may.
    for (const fs::path& out : {folder, folder.parent_path()}) {
      if (is_at(out)) return StoredCampaign(out);
    }
  }
  return std::nullopt;
}

std::vector<InputFile> StoredCampaign::inputs(std::string_view folder) const {
  std::vector<InputFile> inputs;
  for (const fs::path& instance : instances_) {
    if (!fs::is_directory(instance / folder)) continue;
    for (InputFile& file : list_input_files(instance / folder)) {
      if (file.name == "README.txt") continue;  // AFL++ leaves one in crashes/.
      file.name = file.path.lexically_relative(root_);
      inputs.push_back(std::move(file));
    }
  }
  return inputs;
}

std::vector<SpooledInput> StoredCampaign::spooled() const {
  std::vector<SpooledInput> found;
  for (const fs::path& instance : instances_) {
    const fs::path file = instance / "spool" / framework::InFlight::file_name;
    for (Bytes& input : framework::InFlight::inputs_in(read_unless_gone(file).value_or(Bytes()))) {
      found.push_back({{file, file.lexically_relative(root_)}, std::move(input), true});
    }
  }
  for (InputFile& file : inputs("spool")) {
    std::optional<Bytes> input = read_unless_gone(file.path);
    if (!input) continue;
    std::erase_if(found,
                  [&](const auto& each) { return each.is_in_flight && each.bytes == *input; });
    found.push_back({std::move(file), std::move(*input)});
  }
  std::erase_if(found, [&](const SpooledInput& each) {
    return each.is_in_flight && each.bytes.size() > target().max_len;  // It was being overwritten.
  });
  return found;
}

bool StoredCampaign::has_program_of(const Target& other) const {
  const fs::path program = executor_support::find_program(other);
  return program.filename() == fs::path(target().command.front()).filename() ||
         framework::hash_of_program(program) == stored_.program_hash;
}

void StoredCampaign::return_to_launch_directory() const {
  std::error_code gone;
  fs::current_path(stored_.launch_directory, gone);
  warn_of_changes(stored_.target);
}

Target StoredCampaign::target_with(const Target& given) const {
  fmt::print(stderr, "using the campaign's command: {}\n",
             printable(fmt::to_string(fmt::join(stored_.target.command, " "))));
  Target target = stored_.overridden_by(given);
  warn_of_changes(target);
  return target;
}

void StoredCampaign::warn_of_changes(const Target& target) const {
  if (std::error_code gone; !fs::is_directory(stored_.launch_directory, gone)) {
    fmt::print(stderr,
               "warning: the campaign was started in {}, which is gone, so paths start here\n",
               quoted(stored_.launch_directory));
  }
  const std::string program = executor_support::find_program(target);
  if (stored_.program_hash != 0 && framework::hash_of_program(program) != stored_.program_hash) {
    fmt::print(stderr, "warning: {} has changed since the campaign last ran\n", quoted(program));
  }
}

bool complete_target(Target& target, std::vector<std::string> command, const fs::path& input) {
  if (!command.empty()) {
    target.command = std::move(command);
    adopt_seed_survey(target, input);
    return true;
  }
  if (std::error_code error; !input.empty() && !fs::exists(input, error) && !error) {
    throw UsageError(fmt::format("-i {} does not exist; check its path", quoted(input.native())));
  }
  const std::optional<StoredCampaign> campaign = StoredCampaign::around(input);
  if (!campaign) return false;
  const bool timeout_given = target.timeout_ms.has_value();
  target = campaign->target_with(target);
  // A crash was confirmed with more time than the campaign's runs had.
  const fs::path place = fs::canonical(input);
  if (!timeout_given &&
      (fs::is_directory(place) ? place : place.parent_path()).filename() == "crashes") {
    target.extend_time_limit(target.ample_time_ms());
  }
  return true;
}

}  // namespace braid
