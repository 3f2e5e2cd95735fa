#include "page/page.hpp"

#include <algorithm>
#include <style.hpp>

#include <fmt/core.h>

#include <braid/base/bytes.hpp>

namespace braid::page {
namespace {

std::string base64(ByteView bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const auto byte = [&](std::size_t index) { return index < bytes.size() ? bytes[index] : 0U; };
  std::string text;
  for (std::size_t bit = 0; bit < 8 * bytes.size(); bit += 6) {
    text += digits[(byte(bit / 8) << 8 | byte(bit / 8 + 1)) >> (10 - bit % 8) & 63];
  }
  text.resize((text.size() + 3) / 4 * 4, '=');
  return text;
}

// The empty icon keeps a browser from asking a server for one.
constexpr std::string_view frame = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'sha256-{}'; img-src data:; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
{}
<style>{}</style>
</head>
{}
</html>
)";

}  // namespace

std::string render(const Page& page) {
  Html links;
  Html sections;
  for (std::size_t index = 0; index < page.sections.size(); ++index) {
    const auto& [heading, body] = page.sections[index];
    const std::string id = fmt::format("section-{}", index + 1);
    links += element("a", {{"href", '#' + id}}, heading);
    sections += element("section", {{"id", id}}, element("h2", heading) + body);
  }
  const Html header = element("header", element("h1", page.title) + element("nav", links));
  return fmt::format(frame, base64(style_sheet_sha256), element("title", page.title).markup(),
                     style_sheet,
                     element("body", header + element("main", page.lead + sections)).markup());
}

Html figures(const std::vector<Figure>& all) {
  Html tiles;
  for (const auto& [value, label] : all) {
    tiles += element("div", element("strong", value) + " " + element("span", label));
  }
  return element("div", {{"class", "figures"}}, tiles);
}

Html facts(const std::vector<Fact>& all) {
  Html rows;
  for (const auto& [label, value] : all) rows += element("dt", label) + element("dd", value);
  return element("dl", rows);
}

Html paragraph(const Html& content) { return element("p", content); }

Html code(const Html& content) { return element("code", content); }

Html notice(const Html& content) { return element("p", {{"class", "notice"}}, content); }

Html folded(const Html& summary, const Html& body, bool open) {
  std::vector<Attribute> attributes;
  if (open) attributes.push_back({"open", ""});
  return element("details", attributes, element("summary", summary) + element("div", body));
}

Html bar(double share) {
  const double shown = share > 0 ? std::min(share, 1.0) : 0;
  return element("progress", {{"value", fmt::format("{:.3f}", shown)}}, {});
}

}  // namespace braid::page
