#include <braid/framework/command_line/environment.hpp>

#include <cstdlib>
#include <set>

#include <braid/base/text.hpp>

namespace braid {
namespace {

// Whole names, because a prefix such as LD_ or LC_ also starts the names of keys and tokens.
constexpr std::string_view ordinary_names =
    // Paths, and the user.
    "PATH HOME USER LOGNAME SHELL TERM XDG_CONFIG_HOME XDG_CONFIG_DIRS XDG_DATA_HOME XDG_DATA_DIRS "
    "SSL_CERT_DIR SSL_CERT_FILE "
    // The locale and the time zone.
    "LANG LANGUAGE LC_ALL LC_ADDRESS LC_COLLATE LC_CTYPE LC_IDENTIFICATION LC_MEASUREMENT "
    "LC_MESSAGES LC_MONETARY LC_NAME LC_NUMERIC LC_PAPER LC_TELEPHONE LC_TIME LOCPATH NLSPATH "
    "GCONV_PATH TZ TZDIR "
    // The loader and the C library.
    "LD_LIBRARY_PATH LD_PRELOAD LD_AUDIT LD_BIND_NOW LD_BIND_LAZY LD_DYNAMIC_WEAK GLIBC_TUNABLES "
    "MALLOC_CHECK_ MALLOC_PERTURB_ MALLOC_ARENA_MAX MALLOC_MMAP_THRESHOLD_ "
    // Sanitizers, and the runtimes of languages.
    "ASAN_OPTIONS HWASAN_OPTIONS LSAN_OPTIONS MSAN_OPTIONS TSAN_OPTIONS UBSAN_OPTIONS "
    "ASAN_SYMBOLIZER_PATH MSAN_SYMBOLIZER_PATH RUST_MIN_STACK GOTRACEBACK GODEBUG "
    "GOMAXPROCS OMP_NUM_THREADS "
    // AFL++'s runtime and its preloaded libraries, and the emulator.
    "AFL_PERSISTENT AFL_DEFER_FORKSRV AFL_IGNORE_PROBLEMS AFL_LD_LIMIT_MB AFL_LD_HARD_FAIL "
    "AFL_LD_NO_CALLOC_OVER AFL_ALIGNED_ALLOC QEMU_TB_SIZE";

}  // namespace

std::vector<std::string> base_environment() {
  const char* additions = std::getenv(base_additions_variable);
  std::set<std::string> variables;
  for (const std::string_view names : {ordinary_names, {additions != nullptr ? additions : ""}}) {
    for (const std::string& name : split(names, " ,")) {
      if (const char* value = std::getenv(name.c_str())) variables.insert(name + "=" + value);
    }
  }
  return {variables.begin(), variables.end()};
}

}  // namespace braid
