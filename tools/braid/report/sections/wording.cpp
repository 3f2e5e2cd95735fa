#include "report/sections/wording.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include <braid/base/text.hpp>

#include "page/page.hpp"

namespace braid::report {
namespace {

using page::element;
using page::Html;

constexpr std::size_t longest_name = 160;
constexpr std::size_t row_size = 16;
constexpr std::size_t most_rows = 6;

Html hex_row(ByteView bytes, std::size_t begin, const std::vector<std::size_t>& marked) {
  Html digits;
  Html letters;
  const auto is_marked = [&](std::size_t offset) {
    return std::ranges::binary_search(marked, offset);
  };
  const std::size_t end = std::min(begin + row_size, bytes.size());
  for (std::size_t first = begin, last = begin; first < end; first = last) {
    while (last < end && is_marked(last) == is_marked(first)) ++last;
    const ByteView run = bytes.subspan(first, last - first);
    std::string text(text_of(run));
    std::ranges::replace_if(text, [](char letter) { return letter < ' ' || letter > '~'; }, '.');
    const auto shown = [&](const Html& html) {
      return is_marked(first) ? element("mark", html) : html;
    };
    digits += shown(fmt::format("{:02x}", fmt::join(run, " "))) + " ";
    letters += shown(text);
  }
  digits += std::string(3 * (begin + row_size - end) + 1, ' ');
  return element("div", muted(fmt::format("{:>6}  ", begin)) + digits + letters);
}

}  // namespace

std::string whole(double number) {
  return with_commas(static_cast<std::uint64_t>(std::round(std::clamp(number, 0.0, 1e18))));
}

std::string percentage(double part, double all) {
  if (part <= 0 || part >= all) return part <= 0 ? "0%" : "100%";
  return fmt::format("{:.1f}%", std::clamp(100 * part / all, 0.1, 99.9));
}

std::string size_text(std::uint64_t bytes) {
  if (bytes < 1 << 10) return counted(bytes, "byte");
  const double kibibytes = static_cast<double>(bytes) / 1024;
  return bytes < 1 << 20 ? fmt::format("{:.1f} KiB", kibibytes)
                         : fmt::format("{:.1f} MiB", kibibytes / 1024);
}

std::string stretches_text(const std::vector<std::size_t>& offsets, std::size_t most) {
  std::vector<std::string> stretches;
  for (auto first = offsets.begin(); first != offsets.end();) {
    if (stretches.size() == most) {
      stretches.push_back(with_commas(static_cast<std::uint64_t>(offsets.end() - first)) + " more");
      break;
    }
    auto last = first;
    while (last + 1 != offsets.end() && last[1] == *last + 1) ++last;
    stretches.push_back(last == first ? std::to_string(*first)
                                      : fmt::format("{}–{}", *first, *last));
    first = last + 1;
  }
  if (stretches.size() < 2) return stretches.empty() ? "" : stretches.front();
  return fmt::format("{} and {}", fmt::join(stretches.begin(), stretches.end() - 1, ", "),
                     stretches.back());
}

std::string shortened(const std::string& name) {
  return name.size() <= longest_name ? name : name.substr(0, longest_name) + "…";
}

Html muted(const Html& content) { return element("span", {{"class", "muted"}}, content); }

Html aside(const Html& content) { return " " + element("span", {{"class", "aside"}}, content); }

Html share(double part, double all) {
  return percentage(part, all) + " " + page::bar(all > 0 ? part / all : 0);
}

Html hex_dump(ByteView bytes, const std::vector<std::size_t>& marked) {
  Html rows;
  auto next = marked.begin();
  for (std::size_t row = 0; row < most_rows && next != marked.end() && *next < bytes.size();
       ++row) {
    const std::size_t begin = *next / row_size * row_size;
    rows += hex_row(bytes, begin, marked);
    next = std::ranges::lower_bound(marked, begin + row_size);
  }
  if (next != marked.end()) rows += element("div", muted("     …"));
  return element("pre", rows);
}

}  // namespace braid::report
