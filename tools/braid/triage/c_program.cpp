#include "triage/c_program.hpp"

#include <filesystem>

#include <fmt/format.h>

#include <braid/base/shell_text.hpp>
#include <braid/base/sysroot.hpp>
#include <braid/executors/library/calls.hpp>
#include <braid/executors/library/linker.hpp>
#include <braid/executors/target/invocation.hpp>

namespace braid {
namespace {

using library::Calls;
using library::Statement;
using library::Value;

constexpr std::string_view c_prologue = R"(#define _GNU_SOURCE
#include <dlfcn.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#define CALL(f) ((long (*)(long, ...))(dlsym(library, #f) ?: dlsym(RTLD_DEFAULT, #f)))
)";

// The library is not instrumented, so no sanitizer would see what --check-heap has seen. Only
// blocks of the size at fault end exactly at a page, because the others may need their alignment.
constexpr std::string_view c_allocator = R"(#include <string.h>
#include <sys/mman.h>
#include <unistd.h>
// This allocator puts each block between inaccessible pages, and makes a freed one inaccessible.
#define PAGE ((size_t)getpagesize())
#define HEADER(block) ((size_t*)(((size_t)(block) & -PAGE) - 2 * PAGE))
void* aligned_alloc(size_t align, size_t size) {{
  size_t room = (size + PAGE - 1) & -PAGE;
  char* start = mmap(0, room + 3 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (size > -4 * PAGE || start == MAP_FAILED) return 0;
  mprotect(start, PAGE, PROT_READ | PROT_WRITE);
  mprotect(start + 2 * PAGE, room, PROT_READ | PROT_WRITE);
  *(size_t*)start = size;
  return start + 2 * PAGE{0};
}}
void* memalign(size_t align, size_t size) {{ return aligned_alloc(align, size); }}
int posix_memalign(void** to, size_t align, size_t size) {{ return !(*to = memalign(align, size)); }}
void* malloc(size_t size) {{ return aligned_alloc(size == {1} ? 1 : 16, size); }}
void* calloc(size_t count, size_t size) {{ return aligned_alloc(count * size == {1} ? 1 : 16, count * size); }}
void free(void* block) {{ if (block) mprotect(HEADER(block), *HEADER(block) + 2 * PAGE, PROT_NONE); }}
void* realloc(void* old, size_t size) {{
  void* block = malloc(size);
  if (block && old) memcpy(block, old, size < *HEADER(old) ? size : *HEADER(old)), free(old);
  return block;
}}
)";

std::string c_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char each : text) {
    const bool is_plain = each >= ' ' && each <= '~' && each != '"' && each != '\\' && each != '?';
    literal +=
        is_plain ? std::string(1, each) : fmt::format("\\{:03o}", static_cast<unsigned char>(each));
  }
  return literal + '"';
}

// The underscore keeps a name apart from C's own and from those of the program.
std::string c_variable(const std::string& name, const Calls& calls) {
  return (calls.blocks.contains(name) ? "*" : "") + name + '_';
}

std::string c_value(const Value& value, const Calls& calls) {
  using enum Value::Kind;
  const bool is_small = value.number > INT32_MIN && value.number <= INT32_MAX;
  // clang-format off
  switch (value.kind) {
    case data:     return "(long)data";
    case size:     return "size";
    case string:   return "(long)string";
    case path:     return "(long)path";
    case text:     return "(long)" + c_literal(value.text);
    case variable: return c_variable(value.text, calls);
    case address:  return "(long)" + value.text + '_';
    default:       return is_small ? fmt::format("{}L", value.number)
                                   : fmt::format("(long){:#x}", static_cast<std::uint64_t>(value.number));
  }
  // clang-format on
}

std::string c_statement(const Statement& statement, const Calls& calls) {
  std::string line = "  ";
  if (statement.condition) {
    line += fmt::format("if ({}{}) ", statement.is_negated ? "!" : "",
                        c_value(*statement.condition, calls));
  }
  if (!statement.result.empty()) line += c_variable(statement.result, calls) + " = ";
  std::vector<std::string> values;
  values.reserve(statement.arguments.size());
  for (const Value& value : statement.arguments) values.push_back(c_value(value, calls));
  if (statement.function.empty()) return line + values.front() + ";\n";
  if (values.empty()) values.emplace_back("0L");
  return line + fmt::format("CALL({})({});\n", statement.function, fmt::join(values, ", "));
}

std::string c_input(const Target& target, const Calls& calls, const std::string& input) {
  using enum Value::Kind;
  std::string code = fmt::format(
      "  FILE* file = fopen(argc > 1 ? argv[1] : {}, \"rb\");\n"
      "  if (!file || fseek(file, 0, SEEK_END)) err(2, \"cannot read the input\");\n"
      "  long size = ftell(file);\n",
      c_literal(input));
  const auto read_into = [&](std::string_view buffer, std::string_view allocation) {
    code += fmt::format(
        "  char* {0} = {1};\n"
        "  if (fseek(file, 0, SEEK_SET) || fread({0}, 1, size, file) != size) return 2;\n",
        buffer, allocation);
  };
  const bool needs_copy = calls.uses(path) || !target.file.empty();
  if (calls.uses(data) || needs_copy) read_into("data", "malloc(size)");
  if (calls.uses(string)) read_into("string", "calloc(size + 1, 1)");
  if (!needs_copy) return code;

  if (target.file.empty()) {
    const std::string name = executor_support::input_file_name(target);
    const std::string suffix = name.substr(std::min(name.find('.'), name.size()));
    code += fmt::format("  char path[] = {};\n  FILE* copy = fdopen(mkstemps(path, {}), \"wb\");\n",
                        c_literal("/tmp/input-XXXXXX" + suffix), suffix.size());
  } else {
    code += fmt::format("  char path[] = {};\n  FILE* copy = fopen(path, \"wbx\");\n",
                        c_literal(std::filesystem::absolute(target.file).native()));
  }
  return code +
         "  if (!copy || fwrite(data, 1, size, copy) != size || fclose(copy)) err(2, \"%s\", "
         "path);\n";
}

std::string c_allocator_for(const CrashGroup& group) {
  if (group.kind < CrashKind::heap_overflow_read) return {};
  const CrashGroup::Block block = group.block.value_or(CrashGroup::Block{});
  const bool is_before = group.address && *group.address < block.address;
  return fmt::format(c_allocator, is_before ? "" : " + ((room - size) & -align)", block.size);
}

std::string c_instructions(const Target& target, const std::string& path) {
  const auto environment = executor_support::environment_for(target, {});
  std::vector<std::string> variables = target.environment;
  if (const auto folders = environment.get("LD_LIBRARY_PATH")) {
    if (std::ranges::count(variables, "LD_LIBRARY_PATH=" + *folders) == 0) {
      variables.push_back("LD_LIBRARY_PATH=" + *folders);
    }
  }
  std::vector<std::string> preloads = split(environment.get("LD_PRELOAD").value_or(""), ": ");
  if (const auto sanitizer = library::sanitizer_needed_by(binary::ElfFile(path))) {
    preloads.insert(preloads.begin(), *sanitizer);
  }
  if (!preloads.empty())
    variables.push_back(fmt::format("LD_PRELOAD={}", fmt::join(preloads, ":")));
  std::string command = variables.empty() ? "" : "env ";
  for (const std::string& variable : variables) command += shell_word(variable) + ' ';
  return fmt::format("// cc -o repeat repeat.c -ldl && {}./repeat\n", command);
}

}  // namespace

std::string c_program_for(const Target& target, const CrashGroup& group) {
  const Calls calls = library::parse_calls(target.calls);
  const std::string path =
      std::filesystem::absolute(executor_support::find_program(target)).lexically_normal();
  std::string text = c_instructions(target, path);
  text += c_prologue;
  text += c_allocator_for(group);
  text += fmt::format(
      "int main(int argc, char** argv) {{\n"
      "  void* library = dlopen({}, RTLD_LAZY | RTLD_GLOBAL);\n"
      "  if (!library) errx(2, \"%s\", dlerror());\n",
      c_literal(Sysroot::at(target.sysroot).inside(path).value_or(path)));
  for (const std::string& name : calls.variables) {
    text += calls.blocks.contains(name)
                ? fmt::format("  long* {}_ = calloc({}, 1);\n", name, Calls::block_size)
                : fmt::format("  long {}_ = 0;\n", name);
  }
  text += c_input(target, calls, group.inputs.front().path);
  for (const Statement& statement : calls.statements) text += c_statement(statement, calls);
  return text + "}\n";
}

}  // namespace braid
