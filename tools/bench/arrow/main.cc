// Times Arrow streams out and in, a type at a time: graft-bench-arrow [rows]

#include <fmt/format.h>

#include <chrono>
#include <ctime>
#include <iostream>

#include "graft/session/api.h"

using namespace graft;

namespace {

// The least of five runs, in milliseconds on the clock and of CPU.
std::string best_time(absl::FunctionRef<void()> work) {
  using Clock = std::chrono::steady_clock;
  double wall = 1e9;
  double cpu = 1e9;
  for (int run = 0; run < 5; ++run) {
    const auto start = Clock::now();
    const std::clock_t ticks = std::clock();
    work();
    wall = std::min(wall, std::chrono::duration<double, std::milli>(Clock::now() - start).count());
    cpu = std::min(cpu, 1e3 * static_cast<double>(std::clock() - ticks) / CLOCKS_PER_SEC);
  }
  return fmt::format("{:.1f} ({:.1f})", wall, cpu);
}

ArrowArrayStream stream_of(const auto& rows) {
  ArrowArrayStream stream;
  to_arrow(rows, &stream);
  return stream;
}

void drain(ArrowArrayStream stream) {
  while (true) {
    ArrowArray batch;
    if (stream.get_next(&stream, &batch) != 0)
      throw std::runtime_error(stream.get_last_error(&stream));
    if (!batch.release) return stream.release(&stream);
    batch.release(&batch);
  }
}

}  // namespace

int main(int argc, char** argv) try {
  const int64_t rows = argc > 1 ? std::stoll(argv[1]) : 10'000'000;
  const std::pair<const char*, const char*> columns[] = {
      {"bigint", "id * 7"},
      {"double, NULLs", "if(hash(id) % 10 = 0, NULL, double(id))"},
      {"decimal(12,2)", "CAST(id AS DECIMAL(12, 2))"},
      {"short string", "string(id)"},
      {"mixed string", "repeat('abc', abs(hash(id) % 10)) || id"},
      {"array<bigint>", "array(id, id + 1, id + 2)"}};
  Session session;
  constexpr auto line = "{:<16}{:>18}{:>18}{:>18}{:>18}\n";
  fmt::print(line, "ms (CPU ms)", "Result out", "held in", "reopened in", "in and out");
  for (const auto& [name, value] : columns) {
    Result result = session.range(rows).select(expr(value).as("c")).collect();
    result.schema[0].nullable = true;
    ArrowArrayStream stream = stream_of(result);
    const DataFrame held = from_arrow(session, &stream);
    const DataFrame reopened =
        from_arrow(session, [&](ArrowArrayStream* out) { to_arrow(result, out); });
    // The count of a column that may have NULLs converts all of it, and does little else.
    const auto scan = [](const DataFrame& frame) { frame.agg(fn::count("c")).collect(); };
    fmt::print(line, name, best_time([&] { drain(stream_of(result)); }),
               best_time([&] { scan(held); }), best_time([&] { scan(reopened); }),
               best_time([&] { drain(stream_of(held)); }));
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
