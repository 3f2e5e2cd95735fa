// The one file that includes toml++, which is slow to compile.
#include <toml++/toml.h>

#include <algorithm>

#include <fmt/core.h>

#include <braid/base/text.hpp>

#include "ablate/experiment/setting.hpp"

namespace braid::ablate {
namespace {

constexpr int max_depth = 8;
// toml++ limits how deep values nest, but not dotted keys, which would overflow the stack.
constexpr std::size_t max_dots = 8192;

void check_characters(std::string_view document) {
  Line line = 1;
  std::size_t dots = 0;
  for (const char each : document) {
    if (each == '\n') ++line;
    if (each == '\0') throw ExperimentError(line, "there is a zero byte; save the file as UTF-8");
    if (each == '.' && ++dots > max_dots) {
      throw ExperimentError(line,
                            fmt::format("there are over {} dots; split the experiment", max_dots));
    }
  }
}

Setting convert(std::string key, const toml::node& node, Line outer_line, int depth) {
  using Kind = Setting::Kind;
  Setting setting{std::move(key), std::max(node.source().begin.line, outer_line)};
  if (depth > max_depth) throw ExperimentError(setting.line, "no setting is nested this deeply");
  if (const toml::table* table = node.as_table()) {
    for (const auto& [name, value] : *table) {
      setting.items.push_back(
          convert(std::string(name.str()), value, name.source().begin.line, depth + 1));
    }
    std::ranges::stable_sort(setting.items, {}, &Setting::line);
  } else if (const toml::array* list = node.as_array()) {
    setting.kind = Kind::list;
    for (const toml::node& item : *list) {
      setting.items.push_back(convert(setting.key, item, setting.line, depth + 1));
    }
  } else if (const auto* text = node.as_string()) {
    setting.kind = Kind::text;
    setting.value = text->get();
  } else if (const auto* integer = node.as_integer()) {
    setting.kind = Kind::integer;
    setting.value = std::to_string(integer->get());
  } else if (const auto* fraction = node.as_floating_point()) {
    setting.kind = Kind::fraction;
    setting.value = fmt::format("{}", fraction->get());
  } else if (const auto* boolean = node.as_boolean()) {
    setting.kind = Kind::boolean;
    setting.value = boolean->get() ? "true" : "false";
  } else {
    setting.kind = Kind::date;
  }
  if (setting.value.find('\0') != std::string::npos) {
    throw ExperimentError(setting.line, "no name or command can hold a zero byte");
  }
  return setting;
}

}  // namespace

Setting Setting::parse(std::string_view document) try {
  check_characters(document);
  return convert("", toml::parse(document), 1, 0);
} catch (const toml::parse_error& error) {
  throw ExperimentError(error.source().begin.line,
                        "this is not TOML: " + printable(error.description()));
}

}  // namespace braid::ablate
