// A class as a SQL type, and a function on it:
//   SELECT distance(point(3, 4), '(0, 0)')

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/strings/strip.h>
#include <fmt/format.h>

#include <cmath>

#include "graft/session/udf/type.h"

using namespace graft;

struct Point {
  double x = 0;
  double y = 0;
};

template <>
struct graft::UserType<Point> {
  static constexpr auto name = "point";

  // Files and the cache hold it as two columns of doubles.
  struct Stored {
    BOOST_HANA_DEFINE_STRUCT(Stored, (double, x), (double, y));
  };
  static Stored store(const Point& point) { return {point.x, point.y}; }
  static Point load(const Stored& stored) { return {stored.x, stored.y}; }

  // The rest is optional.
  static std::string print(const Point& point) { return fmt::format("({}, {})", point.x, point.y); }
  static std::optional<Point> parse(std::string_view text) {
    if (!absl::ConsumePrefix(&text, "(") || !absl::ConsumeSuffix(&text, ")")) return std::nullopt;
    const std::pair<std::string_view, std::string_view> parts =
        absl::StrSplit(text, absl::MaxSplits(',', 1));
    Point point;
    if (!absl::SimpleAtod(parts.first, &point.x) || !absl::SimpleAtod(parts.second, &point.y)) {
      return std::nullopt;
    }
    return point;
  }
  // Points are equal, and ordered, as their keys are: here row by row.
  static std::pair<double, double> key(const Point& point) { return {point.y, point.x}; }
};

GRAFT_PLUGIN(module) {
  define_type<Point>(module);
  define_lambda(module, "distance",
                [](Point a, Point b) { return std::hypot(a.x - b.x, a.y - b.y); });
}
