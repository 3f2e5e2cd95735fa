#include <braid/executors/library/linker.hpp>

#include <unistd.h>

#include <fmt/format.h>

#include <braid/base/text.hpp>
#include <braid/emulator/protocol/guest_cpu.hpp>
#include <braid/executors/library/library_search.hpp>
#include <braid/executors/library/suggestions.hpp>
#include <braid/executors/target/invocation.hpp>

namespace braid::library {
namespace {

constexpr std::size_t most_libraries = 1000;

}  // namespace

Linker::Linker(const Target& target, const std::string& path, Sysroot root)
    : given_name_(target.command.front()), path_(path) {
  const binary::ElfFile file(path);
  check_library(file);
  c_library_ = c_library_for(given_name_, file, *cpu_, root);
  const std::string own_name(root.inside(path).value_or(path));
  image_.flags = file.header().e_flags;
  image_.loader = c_library_.loader;
  image_.needed = {own_name, c_library_.name};
  if (const auto sanitizer = sanitizer_needed_by(file)) {
    image_.needed.insert(image_.needed.begin(), *sanitizer);
  }

  root.adopt_cross_libraries(image_.loader, cpu_->is_big_endian);
  const LibrarySearch search(target, root);
  const auto load_needed = [&](const std::string& name, const std::string& user) {
    if (std::ranges::count(loaded_, name, &Loaded::name) > 0) return;
    load(name,
         search.find_needed(
             c_library_.is_its_loader && name.starts_with("libc.") ? image_.loader : name, user));
  };
  const auto environment = executor_support::environment_for(target, {});
  for (const std::string& name : split(environment.get("LD_PRELOAD").value_or(""), ": ")) {
    load_needed(name, path);
  }
  for (const std::string& name : image_.needed) {
    name == own_name ? load(name, path) : load_needed(name, path);
  }
  for (std::size_t index = 0; index < std::min(loaded_.size(), most_libraries); ++index) {
    const std::string user = loaded_[index].path;
    for (const std::string_view name : binary::dynamic_strings(loaded_[index].file, DT_NEEDED)) {
      load_needed(std::string(name), user);
    }
  }
}

void Linker::check_library(const binary::ElfFile& file) {
  const auto refuse = [&](std::string_view why) { executor_support::refuse(given_name_, why); };
  if (access(path_.c_str(), R_OK) != 0) refuse("cannot be read; chmod +r it");
  if (!text_of(file.bytes()).starts_with(ELFMAG)) {
    refuse("is not an ELF file; --call needs a shared library, such as libz.so.1");
  }
  if (file.is_truncated() || file.header().e_type == ET_NONE) {
    refuse("is a truncated ELF file; copy or build it again");
  }
  if (!file.is_loadable()) refuse("is an object file; link it with -shared");
  if (file.header().e_type == ET_EXEC || (file.dynamic_value(DT_FLAGS_1) & DF_1_PIE) != 0) {
    refuse("is a program; name a shared library, or drop --call");
  }
  cpu_ = cpu_for_calls(file);
  if (cpu_ == nullptr) refuse(protocol::why_no_emulator(file));
}

// The loader will complain of a library that is missing.
void Linker::load(const std::string& name, const std::optional<std::string>& path) {
  Loaded& added = loaded_.emplace_back(name, path.value_or(""), binary::ElfFile(path.value_or("")));
  added.exports = binary::exports_of(added.file);
}

std::optional<Linker::Definition> Linker::definition_of(const std::string& name) const {
  for (const Loaded& each : loaded_) {
    const auto found = std::ranges::find(each.exports, name, &binary::Export::name);
    if (found == each.exports.end()) continue;
    return Definition{{name, std::string(found->version), each.name}, found->is_function};
  }
  return std::nullopt;
}

Import Linker::function(const std::string& name) const {
  const std::optional<Definition> found = definition_of(name);
  if (found && found->is_function) return found->import;
  const std::vector<std::string> nearest =
      nearest_names(name, function_names(binary::ElfFile(path_)));
  executor_support::refuse(
      given_name_,
      fmt::format(
          "{} {}; {}", found ? "has no function, but a variable, called" : "does not export",
          quoted(name),
          nearest.empty()
              ? "it exports no function, so name a program that uses it"
              : printable(fmt::format("the nearest functions are {}", fmt::join(nearest, ", ")))));
}

Import Linker::standard_function(const std::string& name) const {
  const std::optional<Definition> found = definition_of(name);
  return found ? found->import : Import{name};
}

std::optional<std::string> sanitizer_needed_by(const binary::ElfFile& file) {
  for (const std::string_view name : binary::dynamic_strings(file, DT_NEEDED)) {
    if (binary::starts_with_any(name, {"libasan.", "libtsan.", "liblsan.", "libclang_rt.asan"})) {
      return std::string(name);
    }
  }
  return std::nullopt;
}

}  // namespace braid::library
