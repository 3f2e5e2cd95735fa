#include "page/html.hpp"

#include <fmt/core.h>

#include <braid/base/text.hpp>

namespace braid::page {
namespace {

std::string escaped(std::string_view text) {
  std::string markup;
  for (const char letter : printable(text)) {
    if (std::string_view("&<>\"'").find(letter) == std::string_view::npos) {
      markup += letter;
    } else {
      markup += fmt::format("&#{};", int{letter});
    }
  }
  return markup;
}

}  // namespace

Html::Html(std::string_view text) : markup_(escaped(text)) {}

Html element(Name tag, const std::vector<Attribute>& attributes, const Html& content) {
  Html whole;
  whole.markup_ = fmt::format("<{}", tag.text());
  for (const auto& [name, value] : attributes) {
    whole.markup_ += fmt::format(" {}=\"{}\"", name.text(), escaped(value));
  }
  whole.markup_ += '>';
  if (tag.text() != "br") whole.markup_ += fmt::format("{}</{}>", content.markup_, tag.text());
  return whole;
}

Html element(Name tag, const Html& content) { return element(tag, {}, content); }

}  // namespace braid::page
