// Scalar, aggregate and table functions from lambdas, called from DataFrames and from SQL.

#include <algorithm>
#include <cmath>
#include <iostream>

#include "graft/session/api.h"

using namespace graft;

namespace {

struct Reading {
  BOOST_HANA_DEFINE_STRUCT(Reading, (std::string, place), (double, celsius));
};

struct Range {
  double low = INFINITY;
  double high = -INFINITY;
};

void widen(Range& range, const Range& other) {
  range = {std::min(range.low, other.low), std::max(range.high, other.high)};
}

}  // namespace

int main() try {
  Session session;
  const DataFrame readings = session.frame(
      std::vector<Reading>{{"roof", 10}, {"roof", 30}, {"cellar", 5}, {"cellar", 10}});
  readings.create_view("readings");

  const auto fahrenheit =
      session.register_function("fahrenheit", [](double celsius) { return celsius * 9 / 5 + 32; });
  const auto spread = session.register_aggregate(
      "spread", Range(), [](Range& range, double x) { widen(range, {x, x}); }, widen,
      [](const Range& range) { return range.high - range.low; });
  session.register_table_function("warmest", [](std::vector<Reading> all, size_t count) {
    std::ranges::sort(all, std::greater(), &Reading::celsius);
    all.resize(std::min(count, all.size()));
    return all;
  });

  readings.group_by("place")
      .agg(spread(fahrenheit("celsius")).as("spread"))
      .order_by("place")
      .show();
  session.frame("SELECT place, fahrenheit(celsius) AS f FROM warmest(TABLE(readings), 1)").show();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
