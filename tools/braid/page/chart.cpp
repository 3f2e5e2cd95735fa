#include "page/chart.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include <fmt/core.h>

#include <braid/base/text.hpp>

#include "page/thinning.hpp"

namespace braid::page {
namespace {

// In the units of the SVG, which the page scales.
constexpr double width = 540;
constexpr double height = 280;
constexpr double plot_left = 66;
constexpr double plot_right = width - 24;
constexpr double plot_top = 10;
constexpr double plot_bottom = height - 44;

constexpr std::size_t columns = 300;

// These are style.css's light colours, for a file of its own. In a page, the style sheet wins.
constexpr std::array palette = {"#1f62d0", "#d9640a", "#14915f", "#c2378f",
                                "#7a52d1", "#0e94b0", "#9c7a00", "#5b6577"};
constexpr std::size_t colours = palette.size();  // Later series are dashed.
constexpr const char* ink = "#1b2230";
constexpr const char* rule = "#dfe3ea";

constexpr double row_height = 18;  // Of a file's title and legend.
constexpr std::size_t letters_in_row = 68;

// A series, as the three lines that are drawn for it.
struct Lines {
  std::vector<Point> curve;
  std::vector<Point> low;
  std::vector<Point> high;
};

// The corners of the line through the points.
std::vector<Point> corners(std::vector<Point> points, Curve curve) {
  std::erase_if(points, [](Point point) { return !std::isfinite(point.x + point.y); });
  std::vector<Point> all;
  for (const Point point : thinned(points, columns)) {
    if (curve == Curve::steps && !all.empty()) all.push_back({point.x, all.back().y});
    all.push_back(point);
  }
  return all;
}

Lines lines_of(const Series& series, Curve curve) {
  Lines band;
  for (const auto [x, low, high] : series.band) {
    band.low.push_back({x, low});
    band.high.push_back({x, high});
  }
  return {corners(series.points, curve), corners(band.low, curve), corners(band.high, curve)};
}

// Maps the values of one axis to positions.
class Scale {
 public:
  Scale(const Axis& axis, const std::vector<Lines>& all, double Point::* value, double from,
        double to)
      : from_(from), to_(to) {
    double low = axis.from_zero ? 0 : std::numeric_limits<double>::max();
    double high = -low;
    for (const Lines& lines : all) {
      for (const auto* line : {&lines.curve, &lines.low, &lines.high}) {
        for (const Point point : *line) {
          low = std::min(low, point.*value);
          high = std::max(high, point.*value);
        }
      }
    }
    ticks_ = low <= high ? page::ticks(low, high, axis.unit) : page::ticks(0, 0, axis.unit);
  }

  [[nodiscard]] const std::vector<Tick>& ticks() const { return ticks_; }

  [[nodiscard]] double operator()(double value) const {
    const double low = ticks_.front().value;
    return from_ +
           (to_ - from_) * std::clamp((value - low) / (ticks_.back().value - low), 0.0, 1.0);
  }

 private:
  double from_;
  double to_;
  std::vector<Tick> ticks_;
};

std::string number(double value) { return fmt::format("{:.1f}", value); }

Html label(double x, double y, const char* anchor, const std::string& text) {
  return element("text", {{"x", number(x)}, {"y", number(y)}, {"text-anchor", anchor}}, text);
}

Html rules(const char* name, const char* colour, const std::string& route) {
  return element("path", {{"class", name}, {"d", route}, {"fill", "none"}, {"stroke", colour}}, {});
}

std::string route_through(const std::vector<Point>& points, const Scale& x, const Scale& y) {
  std::string route = "M";
  std::string last;
  for (const Point point : points) {
    std::string here = fmt::format("{:.1f},{:.1f} ", x(point.x), y(point.y));
    if (here != last) route += here;
    last = std::move(here);
  }
  return route + "h0";  // So that a single point shows as a dot.
}

Html axes(const Chart& chart, const Scale& x, const Scale& y) {
  Html labels;
  std::string grid;
  std::string baseline = fmt::format("M{},{}H{}", plot_left, plot_bottom, plot_right);
  for (const Tick& tick : y.ticks()) {
    grid += fmt::format("M{},{:.1f}H{}", plot_left, y(tick.value), plot_right);
    labels += label(plot_left - 8, y(tick.value) + 4, "end", tick.label);
  }
  for (const Tick& tick : x.ticks()) {
    baseline += fmt::format("M{:.1f},{}v5", x(tick.value), plot_bottom);
    labels += label(x(tick.value), plot_bottom + 19, "middle", tick.label);
  }
  labels += label((plot_left + plot_right) / 2, height - 5, "middle", chart.x.label);
  labels += element("g", {{"transform", "rotate(-90)"}},
                    label(-(plot_top + plot_bottom) / 2, 12, "middle", chart.y.label));
  return rules("grid", rule, grid) + rules("axis", ink, baseline) + labels;
}

std::string style_of(std::size_t series) {
  return fmt::format("series-{}{}", series % colours, series >= colours ? " dashed" : "");
}

Html legend(const Chart& chart) {
  if (chart.series.size() < 2) return {};
  Html keys;
  for (std::size_t index = 0; index < chart.series.size(); ++index) {
    keys +=
        element("li", element("i", {{"class", style_of(index)}}, {}) + chart.series[index].name);
  }
  return element("ul", {{"class", "legend"}}, keys);
}

Html band_path(std::size_t series, const std::string& route) {
  return element("path",
                 {{"class", "band " + style_of(series)},
                  {"d", route},
                  {"fill", palette[series % colours]},
                  {"opacity", "0.15"}},
                 {});
}

Html curve_path(std::size_t series, const std::string& route, const Html& content = {}) {
  return element("path",
                 {{"class", "curve " + style_of(series)},
                  {"d", route},
                  {"fill", "none"},
                  {"stroke", palette[series % colours]},
                  {"stroke-width", "2"},
                  {"stroke-linecap", "round"},
                  {"stroke-linejoin", "round"},
                  {"stroke-dasharray", series >= colours ? "6 5" : "none"}},
                 content);
}

// SVG does not wrap text.
std::vector<std::string> wrapped(const std::string& text) {
  std::vector<std::string> rows(1);
  for (const std::string& word : split(text, " ")) {
    if (!rows.back().empty() && rows.back().size() + word.size() >= letters_in_row) {
      rows.emplace_back();
    }
    rows.back() += (rows.back().empty() ? "" : " ") + word;
  }
  return rows;
}

Html plot(const Chart& chart) {
  std::vector<Lines> all;
  all.reserve(chart.series.size());
  for (const Series& series : chart.series) all.push_back(lines_of(series, chart.curve));
  const Scale x(chart.x, all, &Point::x, plot_left, plot_right);
  const Scale y(chart.y, all, &Point::y, plot_bottom, plot_top);

  Html bands;
  Html curves;
  for (std::size_t index = 0; index < all.size(); ++index) {
    std::vector<Point> outline = all[index].high;
    outline.insert(outline.end(), all[index].low.rbegin(), all[index].low.rend());
    if (!outline.empty()) bands += band_path(index, route_through(outline, x, y));
    if (all[index].curve.empty()) continue;
    curves += curve_path(index, route_through(all[index].curve, x, y),
                         element("title", chart.series[index].name));
  }
  if (curves.empty() && bands.empty()) curves = label(width / 2, height / 2, "middle", "No data");
  return axes(chart, x, y) + bands + curves;
}

}  // namespace

Html draw(const Chart& chart) {
  const Html picture = element("svg",
                               {{"viewBox", fmt::format("0 0 {} {}", width, height)},
                                {"role", "img"},
                                {"aria-label", chart.title}},
                               plot(chart));
  return element("figure", element("figcaption", chart.title) + picture + legend(chart));
}

std::string svg_file(const Chart& chart) {
  Html heading;
  double bottom = 0;
  for (const std::string& row : wrapped(chart.title)) {
    heading += label(width / 2, bottom += row_height, "middle", row);
  }
  Html body =
      element("g", {{"font-weight", "bold"}}, heading) +
      element("g", {{"transform", fmt::format("translate(0 {})", bottom + 4)}}, plot(chart));
  bottom += height + 4;
  for (std::size_t index = 0; index < chart.series.size(); ++index) {
    bottom += row_height;
    body += curve_path(index, fmt::format("M{},{}h22", plot_left, bottom - 4)) +
            label(plot_left + 30, bottom, "start", chart.series[index].name);
  }
  const std::string across = number(width);
  const std::string down = number(bottom + 10);
  const Html paper = element("rect", {{"width", across}, {"height", down}, {"fill", "#fff"}}, {});
  const Html document = element("svg",
                                {{"xmlns", "http://www.w3.org/2000/svg"},
                                 {"width", across},
                                 {"height", down},
                                 {"viewBox", fmt::format("0 0 {} {}", across, down)},
                                 {"font-family", "Helvetica, Arial, sans-serif"},
                                 {"font-size", "12"},
                                 {"fill", ink}},
                                element("title", chart.title) + paper + body);
  return document.markup() + "\n";
}

}  // namespace braid::page
