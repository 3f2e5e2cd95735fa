// Charts of curves, as inline SVG. Long series are thinned to what can be seen, peaks included.
// Points that are not finite are left out.
#pragma once

#include <string>
#include <vector>

#include "page/axis.hpp"
#include "page/html.hpp"

namespace braid::page {

struct Point {
  double x = 0;
  double y = 0;
};

struct BandPoint {
  double x = 0;
  double low = 0;
  double high = 0;
};

// Both lists are in ascending order of x.
struct Series {
  std::string name;
  std::vector<Point> points{};
  std::vector<BandPoint> band{};  // Shaded behind the curve, such as a confidence interval.
};

enum class Curve : bool {
  lines,
  steps,  // Each value holds until the next point.
};

// The nth series has the same colour in every chart. With more than one, there is a legend.
struct Chart {
  std::string title;
  Axis x{};
  Axis y{};
  Curve curve = Curve::lines;
  std::vector<Series> series{};
};

[[nodiscard]] Html draw(const Chart& chart);

// The same chart as an SVG document, with its title and legend, which needs no style sheet.
[[nodiscard]] std::string svg_file(const Chart& chart);

}  // namespace braid::page
