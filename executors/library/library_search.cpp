#include <braid/executors/library/library_search.hpp>

#include <unistd.h>

#include <filesystem>

#include <fmt/format.h>

#include <braid/base/runtime_libraries.hpp>
#include <braid/base/shell_text.hpp>
#include <braid/base/text.hpp>
#include <braid/binary/elf/exports.hpp>
#include <braid/executors/library/cpus.hpp>
#include <braid/executors/library/suggestions.hpp>
#include <braid/executors/target/invocation.hpp>

namespace braid::library {
namespace {

namespace fs = std::filesystem;
using binary::ElfFile;
using executor_support::refuse;

// In order, and none if the folder cannot be read.
std::vector<std::string> entries_of(const std::string& folder) {
  std::vector<std::string> names;
  std::error_code unreadable;
  for (const auto& each : fs::directory_iterator(folder, unreadable)) {
    names.push_back(each.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

// DT_RPATH and DT_RUNPATH.
std::vector<std::string> folders_named_by(const ElfFile& file, const fs::path& path) {
  std::vector<std::string> folders;
  for (const unsigned tag : {DT_RPATH, DT_RUNPATH}) {
    for (const std::string_view list : binary::dynamic_strings(file, tag)) {
      std::ranges::move(split(list, ":"), std::back_inserter(folders));
    }
  }
  for (std::string& folder : folders) {
    for (const std::string_view origin : {"$ORIGIN", "${ORIGIN}"}) {
      if (folder.starts_with(origin)) folder.replace(0, origin.size(), path.parent_path());
    }
  }
  return folders;
}

}  // namespace

LibrarySearch::LibrarySearch(const Target& target, Sysroot root)
    : root_(std::move(root)),
      working_directory_(fs::absolute(target.cwd.empty() ? "." : target.cwd)) {
  const auto environment = executor_support::environment_for(target, {});
  for (const std::string& folder : split(environment.get("LD_LIBRARY_PATH").value_or(""), ":;")) {
    user_folders_.push_back(fs::path(working_directory_) / folder);
  }
  read_cache();
  list_system_folders();
}

std::string LibrarySearch::on_host(const std::string& path) const {
  return root_.resolve((fs::path(working_directory_) / path).native(), true).value_or("");
}

// glibc's cache is a header, entries in the order of preference, and their strings.
void LibrarySearch::read_cache() {
  constexpr std::string_view magic = "glibc-ld.so.cache1.1";
  constexpr std::size_t header_size = 48;
  constexpr std::size_t entry_size = 24;
  const ElfFile file(on_host("/etc/ld.so.cache"));
  const std::size_t start = text_of(file.bytes()).find(magic);
  if (start == std::string_view::npos) return;
  const ByteView cache = file.bytes().subspan(start);
  // It has the byte order of the root's CPU. In the wrong one, the number of entries is huge.
  const bool is_big_endian = binary::number_in(cache, magic.size(), 4) > cache.size();
  const auto number = [&](std::size_t at) {
    return binary::number_in(cache, at, 4, is_big_endian);
  };
  const std::size_t end = header_size + entry_size * number(magic.size());
  for (std::size_t entry = header_size; entry < std::min(end, cache.size()); entry += entry_size) {
    const bool needs_cpu_features = binary::number_in(cache, entry + 16, 8) != 0;
    if (needs_cpu_features) continue;
    cached_.emplace_back(binary::string_in(cache, number(entry + 8)));
  }
}

void LibrarySearch::list_system_folders() {
  for (const std::string& name : entries_of(on_host("/etc"))) {
    if (!name.starts_with("ld-musl-") || !name.ends_with(".path")) continue;
    const ElfFile list(on_host("/etc/" + name));
    std::ranges::move(split(text_of(list.bytes()), ":\n"), std::back_inserter(system_folders_));
  }
  for (const char* folder : {"/lib", "/usr/lib"}) {
    for (const std::string& name : entries_of(on_host(folder))) {
      if (name.find("-linux-") == std::string::npos || is_library(name)) continue;
      system_folders_.push_back(fs::path(folder) / name);
    }
  }
  system_folders_.insert(system_folders_.end(), {"/lib64", "/usr/lib64", "/lib", "/usr/local/lib",
                                                 "/usr/lib", "/lib32", "/usr/lib32"});
}

std::vector<std::string> LibrarySearch::candidates(const std::string& name,
                                                   std::vector<std::string> first_folders) const {
  std::vector<std::string> paths;
  const auto look_in = [&](const std::vector<std::string>& folders) {
    for (const std::string& folder : folders) paths.push_back(on_host(fs::path(folder) / name));
  };
  if (name.find('/') != std::string::npos) return {on_host(name)};
  first_folders.insert(first_folders.end(), user_folders_.begin(), user_folders_.end());
  look_in(first_folders);
  for (const std::string& path : cached_) {
    if (path.ends_with('/' + name)) paths.push_back(on_host(path));
  }
  look_in(system_folders_);
  return paths;
}

std::optional<std::string> LibrarySearch::find(const std::string& name) const {
  std::optional<std::string> foreign;
  for (const std::string& path : candidates(name, {})) {
    const ElfFile file(path);
    if (!file.is_loadable()) continue;
    if (file.header().e_machine == EM_X86_64 && file.word_size() == 8) return path;
    if (!foreign) foreign = path;
  }
  return foreign;
}

std::optional<std::string> LibrarySearch::find_needed(const std::string& name,
                                                      const std::string& path) const {
  const ElfFile user(path);
  for (const std::string& candidate : candidates(name, folders_named_by(user, path))) {
    if (cpu_for_calls(ElfFile(candidate)) == cpu_for_calls(user)) return candidate;
  }
  return std::nullopt;
}

std::vector<std::string> LibrarySearch::names() const {
  std::vector<std::string> found;
  found.reserve(cached_.size());
  for (const std::string& path : cached_) found.push_back(fs::path(path).filename());
  for (const auto* folders : {&user_folders_, &system_folders_}) {
    for (const std::string& folder : *folders) {
      std::ranges::copy_if(entries_of(on_host(folder)), std::back_inserter(found), is_library);
    }
  }
  return found;
}

std::optional<std::string> find_library(const Target& target, const std::string& name) {
  Sysroot root = Sysroot::at(target.sysroot);
  if (auto found = LibrarySearch(target, root).find(name)) return found;
  // The host's system libraries are not what a user of a root means, but a named folder's are.
  const fs::path start = fs::absolute(target.cwd.empty() ? "." : target.cwd);
  const auto environment = executor_support::environment_for(target, {});
  for (const std::string& folder :
       split(environment.get("LD_LIBRARY_PATH").value_or("") + ":.", ":;")) {
    fs::path path = (start / folder / name).lexically_normal();
    if (ElfFile(path).is_loadable()) return path;
  }
  return std::nullopt;
}

void refuse_missing_library(const Target& target, const std::string& name) {
  std::vector<std::string> names = LibrarySearch(target, Sysroot::at(target.sysroot)).names();
  std::erase(names, name);  // It is a broken link, or a script for the linker.
  const std::string nearest = fmt::to_string(fmt::join(nearest_names(name, names), ", "));
  refuse(name, fmt::format("is not a library that the loader finds{}; give its path{}",
                           target.sysroot.empty() ? "" : " in " + quoted(target.sysroot),
                           nearest.empty() ? "" : ", or one of " + printable(nearest)));
}

bool is_only_library(const std::string& path) {
  const ElfFile file(path);
  if (file.header().e_type != ET_DYN || file.is_truncated() ||
      (file.dynamic_value(DT_FLAGS_1) & DF_1_PIE) != 0) {
    return false;
  }
  // Older linkers give every library an entry point.
  return file.header().e_entry == 0 ||
         (!file.interpreter() && file.dynamic_value(DT_NEEDED) != 0) ||
         (file.dynamic_value(DT_SONAME) != 0 && access(path.c_str(), X_OK) != 0);
}

void refuse_without_calls(const std::string& name, const std::string& path) {
  const std::vector<std::string> likely = likely_entry_points(function_names(ElfFile(path)));
  if (likely.empty())
    refuse(name, "is a library that exports no function; name a program that uses it");
  refuse(name, printable(fmt::format("is a library; say how to call it, as in --call '{}(data, "
                                     "size)' -- {}, with the arguments that its header declares; "
                                     "its likely entry points are {}",
                                     likely.front(), shell_word(name), fmt::join(likely, ", "))));
}

std::vector<std::string> function_names(const ElfFile& file) {
  std::vector<std::string> names;
  for (const binary::Export& each : binary::exports_of(file)) {
    if (each.is_function && each.name != "_init" && each.name != "_fini") {
      names.emplace_back(each.name);
    }
  }
  return names;
}

}  // namespace braid::library
