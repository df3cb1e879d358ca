// graft-bench-api THREADS ROUNDS ROWS

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <numeric>
#include <thread>

#include "graft/session/api.h"

using namespace graft;

namespace {

struct Setup {
  size_t threads;
  size_t rounds;
  size_t rows;
};

// Something to time, which gives a number that its rivals must give too.
using Runner = std::function<int64_t()>;

// The median seconds of each. They take turns.
std::vector<double> race(const Setup& setup, const std::vector<Runner>& runners) {
  std::vector<std::vector<double>> times(runners.size());
  std::optional<int64_t> answer;
  for (size_t round = 0; round < setup.rounds; ++round) {
    for (size_t i = 0; i < runners.size(); ++i) {
      const auto start = std::chrono::steady_clock::now();
      const int64_t result = runners[i]();
      times[i].push_back(
          std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
      if (std::exchange(answer, result).value_or(result) != result) {
        throw std::logic_error("The answers differ.");
      }
    }
  }
  std::vector<double> medians;
  for (auto& some : times) {
    std::ranges::sort(some);
    medians.push_back(some[some.size() / 2]);
  }
  return medians;
}

int64_t one_number(const DataFrame& frame) { return frame.collect().rows()[0].back().integer(); }

struct Visit {
  BOOST_HANA_DEFINE_STRUCT(Visit, (int64_t, id), (int32_t, age), (int32_t, city), (int64_t, cents));
};

int64_t by_hand(std::span<const Visit> visits, size_t threads) {
  std::vector<int64_t> sums(threads);
  {
    std::vector<std::jthread> workers;
    workers.reserve(threads);
    for (size_t t = 0; t < threads; ++t) {
      workers.emplace_back([&, t] {
        int64_t sum = 0;
        const size_t end = visits.size() * (t + 1) / threads;
        for (size_t i = visits.size() * t / threads; i < end; ++i) {
          // A mask that the compiler cannot turn back into a branch, which would be mispredicted.
          int64_t mask = -static_cast<int64_t>(visits[i].age < 40);
          asm("" : "+r"(mask));
          sum += visits[i].cents & mask;
        }
        sums[t] = sum;
      });
    }
  }
  return std::reduce(sums.begin(), sums.end());
}

void native_objects(Session& session, const Setup& setup) {
  std::vector<Visit> visits(setup.rows);
  uint64_t random = 1;
  for (int64_t id = 0; Visit& visit : visits) {
    random = random * 6364136223846793005 + 1442695040888963407;
    const auto draw = static_cast<int32_t>(random >> 33);
    visit = {id++, draw % 80, draw % 1000, draw % 9973};
  }
  const auto graft = [&] {
    const DataFrame all = session.frame(std::span(visits));
    return one_number(all.where(all["age"] < 40).agg(fn::sum("cents")));
  };
  const auto seconds = race(setup, {graft, [&] { return by_hand(visits, setup.threads); }});
  fmt::println("Filter and sum over {} structs: {:.0f} ms, by hand {:.0f} ms: {:.2f} times as long",
               setup.rows, seconds[0] * 1e3, seconds[1] * 1e3, seconds[0] / seconds[1]);
}

void lambda_function(Session& session, const Setup& setup) {
  const auto plus_one = session.register_function("plus_one", [](int64_t n) { return n + 1; });
  const auto sum_of = [&](const Col& value) -> Runner {
    return [&, value] {
      return one_number(session.range(static_cast<int64_t>(setup.rows)).agg(fn::sum(value)));
    };
  };
  const auto seconds = race(setup, {sum_of(plus_one("id")), sum_of(col("id") + 1)});
  const double per_row = 1e9 * static_cast<double>(setup.threads) / static_cast<double>(setup.rows);
  fmt::println("A lambda: {:.2f} ns a row on each thread, the built-in {:.2f}: {:.2f} ns more",
               seconds[0] * per_row, seconds[1] * per_row, (seconds[0] - seconds[1]) * per_row);
}

void chained_columns(Session& session, const Setup& setup) {
  constexpr int calls = 2000;
  using Step = DataFrame (*)(const DataFrame&, int);
  const auto chain = [&](Step step) -> Runner {
    return [&, step] {
      DataFrame rows = session.range(1000).renamed({"c0"});
      for (int i = 1; i <= calls; ++i) rows = step(rows, i);
      return one_number(rows);
    };
  };
  const Step apart = [](const DataFrame& rows, int i) {
    return rows.with_column(fmt::format("c{}", i), col("c0") + i);
  };
  const Step linked = [](const DataFrame& rows, int i) {
    return rows.with_column(fmt::format("c{}", i), rows[fmt::format("c{}", i - 1)] + 1);
  };
  const Step replaced = [](const DataFrame& rows, int /*i*/) {
    return rows.with_column("c0", col("c0") + 1);
  };
  const auto seconds = race(setup, {chain(apart), chain(linked), chain(replaced)});
  fmt::println(
      "{} with_column calls, built and run: {:.0f} ms from one column, {:.0f} ms each from the "
      "last, {:.0f} ms in place",
      calls, seconds[0] * 1e3, seconds[1] * 1e3, seconds[2] * 1e3);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 4) throw std::invalid_argument("Usage: graft-bench-api THREADS ROUNDS ROWS");
  const Setup setup{std::stoul(argv[1]), std::stoul(argv[2]), std::stoul(argv[3])};
  Session session({.threads = setup.threads});
  fmt::println("\nThe C++ API, on {} threads", setup.threads);
  native_objects(session, setup);
  lambda_function(session, setup);
  chained_columns(session, setup);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
