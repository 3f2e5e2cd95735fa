#include <braid/framework/store/stored_target.hpp>

#include <algorithm>
#include <filesystem>
#include <system_error>
#include <tuple>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <braid/base/files.hpp>
#include <braid/framework/command_line/environment.hpp>
#include <braid/framework/store/resumption.hpp>
#include <braid/framework/store/status_files.hpp>

namespace braid::framework {
namespace {

namespace fs = std::filesystem;

using Json = nlohmann::ordered_json;

// Calls field(key, variable) for each setting, so that saving and reading agree.
void each_setting(auto& stored, auto&& field) {
  auto& target = stored.target;
  field("command", target.command);
  field("launch_directory", stored.launch_directory);
  field("cwd", target.cwd);
  field("env", target.environment);
  field("env_names", target.passed_variables);
  field("inherit_env", target.inherit_env);
  field("preload", target.preloads);
  field("argv0", target.argv0);
  field("sysroot", target.sysroot);
  field("file", target.file);
  field("extension", target.extension);
  field("socket", target.socket);
  field("call", target.calls);
  field("max_len", target.max_len);
  field("cover", target.cover);
  field("no_cover", target.no_cover);
  field("fuzz_args", target.fuzzed_arguments);
  field("optional_args", target.optional_arguments);
  field("allow_write", target.writable);
  field("allow_network", target.allow_network);
  field("no_containment", target.no_containment);
  field("check_heap", target.check_heap);
  field("crash_exit_codes", target.crash_exit_codes);
  field("slow_crash_ms", target.slow_crash_ms);
  field("long_sleep_ms", target.long_sleep_ms);
  field("coverage", target.coverage);
  field("harness", stored.is_harness);
  field("fuzzer", stored.fuzzer);
  field("part_options", stored.part_options);
}

// A path or an argument can be any bytes, but a JSON string is UTF-8, so other text is stored as an
// array of bytes.

Json json_of(const auto& value) { return value; }

Json json_of(const std::string& text) try {
  Json string = text;
  std::ignore = string.dump();
  return string;
} catch (const Json::type_error&) {
  return bytes_of(text);
}

Json json_of(const std::vector<std::string>& texts) {
  Json array = Json::array();
  for (const std::string& text : texts) array.push_back(json_of(text));
  return array;
}

void read(const Json& json, auto& value) { json.get_to(value); }

void read(const Json& json, std::string& text) {
  text = json.is_array() ? std::string(text_of(json.get<Bytes>())) : json.get<std::string>();
}

void read(const Json& json, std::vector<std::string>& texts) {
  for (const Json& each : json.get_ref<const Json::array_t&>()) read(each, texts.emplace_back());
}

// Makes the paths valid here. The target still runs where it did, so its arguments keep their
// meaning.
Target seen_from_here(Target target, const fs::path& launch) {
  std::error_code gone;
  if (!fs::is_directory(launch, gone) || fs::equivalent(launch, ".", gone)) return target;
  const auto anchor = [&](std::string& path) {
    if (!path.empty()) path = launch / path;
  };
  // A name without a slash is looked up elsewhere.
  const auto anchor_if_path = [&](std::string& name) {
    if (name.find('/') != std::string::npos) anchor(name);
  };
  anchor_if_path(target.command.front());
  target.cwd = target.cwd.empty() ? launch : launch / target.cwd;
  anchor(target.sysroot);
  anchor(target.file);
  std::ranges::for_each(target.writable, anchor);
  std::ranges::for_each(target.cover, anchor_if_path);
  std::ranges::for_each(target.no_cover, anchor_if_path);
  for (std::string& library : target.preloads) {
    fs::exists(launch / library, gone) ? anchor(library) : anchor_if_path(library);
  }
  return target;
}

Target merge(Target merged, const Target& given) {
  const Target unset;
  const auto replace = [&](auto... setting) {
    ((merged.*setting = given.*setting != unset.*setting ? given.*setting : merged.*setting), ...);
  };
  replace(&Target::inherit_env, &Target::preloads, &Target::argv0, &Target::cwd, &Target::sysroot,
          &Target::file, &Target::extension, &Target::timeout_ms, &Target::memory_mb,
          &Target::max_len, &Target::cover, &Target::no_cover, &Target::fuzzed_arguments,
          &Target::optional_arguments, &Target::allow_network, &Target::no_containment,
          &Target::check_heap, &Target::crash_exit_codes, &Target::socket, &Target::calls,
          &Target::coverage);
  for (const auto list : {&Target::environment, &Target::passed_variables, &Target::writable}) {
    for (const std::string& item : given.*list) {
      std::erase(merged.*list, item);
      (merged.*list).push_back(item);
    }
  }
  return merged;
}

}  // namespace

void StoredTarget::make_harness_run_a_file() {
  // A harness catches its own crash, and then exits with this status.
  constexpr unsigned error_status = 77;
  is_harness = true;
  std::vector<std::string>& command = target.command;
  if (command.size() > 1) command.insert(command.begin() + 1, "--");
  command.insert(command.begin() + 1, "@@");
  std::error_code gone;
  const fs::path program = fs::canonical("/proc/self/exe", gone);
  if (!gone) command.front() = program;
  target.crash_exit_codes = {error_status};
}

Target StoredTarget::as_fuzzed() const {
  Target fuzzed = target;
  std::vector<std::string>& command = fuzzed.command;
  if (is_harness) {
    command.erase(command.begin() + 1,
                  command.begin() + std::min<std::ptrdiff_t>(std::ssize(command), 3));
  }
  return fuzzed;
}

Target StoredTarget::overridden_by(const Target& given) const {
  Target here = seen_from_here(target, launch_directory);
  // The program may look at its own name, so that stays as it was.
  const std::string& program = target.command.front();
  if (target.cwd.empty() && target.argv0.empty() && here.command.front() != program) {
    here.argv0 = program;
  }
  return merge(std::move(here), given);
}

Target StoredTarget::resumed_with(const Target& given) const {
  Target here = seen_from_here(target, launch_directory);
  // The file holds the default limit too, but only one that the user has set stops runs from being
  // cut short.
  if (here.timeout_ms == here.implicit_timeout_ms) here.timeout_ms.reset();
  return merge(std::move(here), given);
}

std::optional<StoredTarget> StoredTarget::in_folder(const fs::path& instance) {
  return decode(stored_text(instance / "target.json").value_or(""));
}

std::string StoredTarget::encode() const {
  Json json{{"format_version", format_version}};
  each_setting(*this, [&](const char* key, const auto& value) { json[key] = json_of(value); });
  json["base_env"] = json_of(target.base_environment.value_or(base_environment()));
  json["timeout_ms"] = target.time_limit_ms();
  json["default_timeout_ms"] = target.implicit_timeout_ms;
  json["idle_is_exit"] =
      target.idle == Target::Idle::undecided ? Json() : Json(target.idle == Target::Idle::is_exit);
  json["memory_mb"] = target.memory_mb.value_or(Target::default_memory_mb);
  json["memory_given"] = target.memory_mb.has_value();
  json["program_hash"] = fmt::format("{:016x}", program_hash);
  return json.dump(2) + "\n";
}

std::optional<StoredTarget> StoredTarget::decode(std::string_view text) try {
  // No setting is a floating-point number, and to convert a huge one would be undefined.
  bool has_float = false;
  const Json json = Json::parse(text, [&](int, Json::parse_event_t, const Json& value) {
    has_float |= value.is_number_float();
    return true;
  });
  if (has_float) return std::nullopt;
  StoredTarget stored;
  each_setting(stored, [&](const char* key, auto& value) {
    if (json.contains(key)) read(json[key], value);
  });
  if (json.contains("base_env")) read(json["base_env"], stored.target.base_environment.emplace());
  stored.target.timeout_ms = json.at("timeout_ms").get<std::uint64_t>();
  stored.target.implicit_timeout_ms =
      std::clamp(json.value("default_timeout_ms", Target::default_timeout_ms),
                 Target::default_timeout_ms, Target::longest_timeout_ms);
  for (std::uint64_t* time : {&stored.target.slow_crash_ms, &stored.target.long_sleep_ms}) {
    *time = std::min(*time, Target::longest_timeout_ms);
  }
  if (const Json idle = json.value("idle_is_exit", Json()); !idle.is_null()) {
    stored.target.idle = idle.get<bool>() ? Target::Idle::is_exit : Target::Idle::is_hang;
  }
  stored.target.memory_mb = json.at("memory_mb").get<std::uint64_t>();
  if (!json.value("memory_given", stored.target.memory_mb != Target::default_memory_mb)) {
    stored.target.memory_mb.reset();
  }
  stored.program_hash = std::strtoull(json.value("program_hash", "").c_str(), nullptr, 16);
  if (stored.target.command.empty()) return std::nullopt;
  return stored;
} catch (const Json::exception&) {
  return std::nullopt;
}

std::uint64_t hash_of_program(const std::string& path) try {
  constexpr std::size_t largest_program = std::size_t{4} << 30;
  return content_hash(read_file(path, largest_program));
} catch (const std::system_error&) {
  return 0;
}

}  // namespace braid::framework
