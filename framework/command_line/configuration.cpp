#include <braid/framework/command_line/configuration.hpp>

#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <random>

#include <fmt/core.h>

#include <braid/base/error.hpp>
#include <braid/base/text.hpp>
#include <braid/framework/command_line/command_line.hpp>
#include <braid/framework/store/stored_target.hpp>
#include <braid/framework/team/team.hpp>

namespace braid::framework {
namespace {

void list_parts(const Declarations& declarations) {
  constexpr std::array roles = {"stage",     "mutator",  "feedback",  "observer", "monitor",
                                "technique", "speed-up", "scheduler", "generator"};
  for (const auto& [role, slot] : declarations.switches()) {
    if (isatty(STDOUT_FILENO) != 0) {
      fmt::print("{:<28}{}\n", slot->name, roles[static_cast<std::size_t>(role)]);
    } else {
      fmt::print("{}\n", slot->name);
    }
  }
}

}  // namespace

Configuration::Configuration(std::string program) : name(std::move(program)) {
  declare_campaign_options(declarations, settings);
  declare_target_options(declarations, settings.target);
}

bool Configuration::read(int argc, const char* const* argv, const Dialect& dialect) {
  bool list = false;
  declarations.begin_part("Campaign");
  declarations.option({"--disable", "A,B", "Switch parts off"}, [this](const std::string& names) {
    for (const std::string& part : split(names, ",")) declarations.disable(part);
  });
  declarations.option({"--list-parts", "", "Print the names that --disable takes"}, list);
  declarations.begin_part("Compatibility");
  if (dialect.declare) dialect.declare(declarations, settings);

  auto command = read_command_line(argc, argv, dialect, declarations);
  if (command && list) list_parts(declarations);
  if (!command || list) return false;
  command_line = split(name, " ");
  command_line.insert(command_line.end(), argv + std::min(argc, 1), argv + argc);
  declarations.redact(command_line);
  std::error_code no_proc;
  own_command = {std::filesystem::read_symlink("/proc/self/exe", no_proc)};
  own_command.insert(own_command.end(), command_line.end() - std::max(argc - 1, 0),
                     command_line.end());
  is_libfuzzer = dialect.is_libfuzzer && dialect.holds_target;

  Target& target = settings.target;
  target.command = std::move(*command);
  if (dialect.finish) dialect.finish(settings);
  if (target.command.empty() && !settings.output.empty()) {
    const auto stored = StoredTarget::in_folder(Team(settings).folder(Team::first));
    if (stored) {
      target = stored->resumed_with(target);
      declarations.restore(stored->part_options);
    }
  }
  if (!settings.random_seed) settings.random_seed = std::random_device{}();

  const std::string example = fmt::format("as in: {} -i seeds -o out{}", name,
                                          dialect.holds_target ? "" : " -- readelf -a @@");
  if (target.command.empty()) throw UsageError("name the program to test, " + example);
  if (settings.output.empty() && settings.files_to_judge.empty()) {
    throw UsageError("name an output directory with -o, " + example);
  }
  if (dialect.check && !dialect.check(settings)) return false;
  if (settings.jobs > 1 && !target.file.empty()) {
    throw UsageError(
        "the instances of -j cannot share the one path of --file; give the target @@ instead, with "
        "--extension if the name matters, or leave out -j");
  }
  return true;
}

}  // namespace braid::framework
