#include <braid/binary/functions/standard_library.hpp>

#include <algorithm>
#include <array>

#include <braid/binary/parsing.hpp>

namespace braid::binary {
namespace {

// Empty if there is no such mark.
std::string_view after(std::string_view text, std::string_view mark) {
  const std::size_t position = text.find(mark);
  return position != std::string_view::npos ? text.substr(position + mark.size()) : "";
}

// A template's readable name starts with its return type, so the namespace is read from the symbol.
bool is_standard_cpp(const Function& function) {
  // An instance for a lambda serves one place in the program, and may hold the lambda's code.
  if (contains_any(function.name, {"{lambda", "$_"})) return false;
  std::string_view scope = function.mangled;
  scope.remove_prefix(std::min(scope.find_first_not_of("_ZNrVKRO"), scope.size()));
  return starts_with_any(scope, {"St", "Sa", "Sb", "Ss", "Si", "So", "Sd", "9__gnu_cxx"});
}

// In Rust's legacy mangling, "<T as Trait>::method" is "_$LT$T$u20$as$u20$Trait$GT$::method".
bool is_standard_rust_impl(std::string_view name) {
  constexpr std::string_view as = "$u20$as$u20$";
  const Names crates = {"core..", "alloc..", "std.."};
  if (!starts_with_any(after(name, as), crates)) return false;
  // A type without a path is a primitive or a parameter.
  const std::string_view type = name.substr(0, name.find(as));
  const std::size_t path = type.find("..");
  return path == std::string_view::npos ||
         starts_with_any(type.substr(type.rfind('$', path) + 1), crates);
}

}  // namespace

bool is_standard_function(const Function& function) {
  const std::string_view name = function.name;
  // In Rust's newer mangling, the first crate follows "Cs" and a hash.
  if (name.starts_with("_R")) {
    return starts_with_any(after(after(name, "Cs"), "_"), {"3std", "4core", "5alloc", "7___rustc"});
  }
  if (name.starts_with("_$LT$")) return is_standard_rust_impl(name);
  const bool is_rust = name.find('(') == std::string_view::npos &&
                       starts_with_any(name, {"core::", "alloc::", "std::", "__rust_"});
  return is_rust || name == "rust_begin_unwind" || is_standard_cpp(function);
}

// A program's own module may lack a domain too, so the standard packages have to be listed.
bool is_standard_go_function(std::string_view name) {
  constexpr std::array<std::string_view, 43> roots = {
      "archive",  "bufio",  "bytes", "cmp",      "compress", "container", "context", "crypto",
      "database", "debug",  "embed", "encoding", "errors",   "expvar",    "flag",    "fmt",
      "go",       "hash",   "html",  "elf",      "index",    "io",        "iter",    "log",
      "maps",     "math",   "mime",  "net",      "os",       "path",      "plugin",  "reflect",
      "regexp",   "slices", "sort",  "strconv",  "strings",  "syscall",   "text",    "time",
      "unicode",  "unique", "vendor"};
  // "go.uber.org/zap.New" has a domain, and "strings.Repeat" has not.
  const std::string_view path = name.substr(0, name.find_first_of("(["));
  const std::size_t slash = path.find('/');
  const std::string_view root = path.substr(0, slash != path.npos ? slash : path.find('.'));
  return std::ranges::find(roots, root) != roots.end();
}

bool is_standard_source(std::string_view path) {
  return starts_with_any(path, {"/usr/include/", "/usr/lib/", "/rustc/", "/rust/deps/"}) ||
         contains_any(path, {"/include/c++/", "/include/bits/", "/libstdc++-v3/",
                             "/library/core/src/", "/library/alloc/src/", "/library/std/src/"});
}

}  // namespace braid::binary
