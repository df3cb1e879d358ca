// graft-bench-native THREADS wall|cpu
//
// Answers each line, ["job", "argument"], with a line of JSON: its seconds and rows, or its error.

#include <ctime>
#include <iostream>
#include <nlohmann/json.hpp>

#include "graft/algebra/data/text.h"
#include "graft/tools/bench/native/jobs.h"

namespace {

using nlohmann::json;

double seconds_on(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

json answer(graft::bench::Jobs& jobs, const json& request, clockid_t clock) try {
  const double start = seconds_on(clock);
  const auto values = jobs.run(request.at(0), request.at(1));
  const double seconds = seconds_on(clock) - start;
  json rows = json::array();
  for (const auto& row : values) {
    json& cells = rows.emplace_back(json::array());
    for (const graft::Value& value : row) {
      cells.push_back(value.is_null() ? json() : json(display_text(value, absl::UTCTimeZone())));
    }
  }
  return {{"seconds", seconds}, {"rows", rows}};
} catch (const std::exception& error) {
  return {{"error", error.what()}};
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 3) throw std::invalid_argument("Usage: graft-bench-native THREADS wall|cpu");
  graft::bench::Jobs jobs(std::stoul(argv[1]));
  const clockid_t clock =
      argv[2] == std::string_view("cpu") ? CLOCK_PROCESS_CPUTIME_ID : CLOCK_MONOTONIC;
  for (std::string line; std::getline(std::cin, line);) {
    std::cout << answer(jobs, json::parse(line), clock) << '\n' << std::flush;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
