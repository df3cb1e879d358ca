#include "graft/testing/source/scans.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <random>

namespace graft::test {
namespace {

Fault fault_in_scan(const Subject& subject, const Ordinals& columns) {
  Rows expected;
  for (const Row& whole : subject.rows) {
    Row& row = expected.emplace_back();
    for (const uint32_t column : columns) row.push_back(whole[column]);
  }
  try {
    return difference(subject.checked_scan(columns).rows(), std::move(expected));
  } catch (const std::exception& error) {
    return fmt::format("fails: {}", error.what());
  }
}

std::string report_scan(const Subject& subject, Ordinals columns, std::string fault) {
  for (size_t i = columns.size(); i-- > 0;) {
    Ordinals fewer = columns;
    fewer.erase(fewer.begin() + static_cast<ptrdiff_t>(i));
    if (Fault still = fault_in_scan(subject, fewer)) {
      columns = std::move(fewer);
      fault = *std::move(still);
    }
  }
  std::vector<std::string> names;
  for (const uint32_t column : columns) names.push_back(subject.schema()[column].name);
  return fmt::format("A scan of the columns [{}] {}", fmt::join(names, ", "), fault);
}

// Partitions are started in their order, as the runtime does it.
Rows read_on_threads(const Scanner& scanner) {
  constexpr int threads = 4;
  std::vector<Rows> parts(scanner.partitions());
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    for (size_t part = next++; part < parts.size(); part = next++) {
      scanner.read(part, [&](const Batch& batch) {
        append_rows(batch, parts[part]);
        std::this_thread::yield();
        return true;
      });
    }
  };
  std::vector<std::future<void>> readers(threads);
  for (auto& reader : readers) reader = std::async(std::launch::async, work);
  for (auto& reader : readers) reader.get();
  Rows rows;
  for (Rows& part : parts) std::ranges::move(part, std::back_inserter(rows));
  return rows;
}

}  // namespace

Fault column_fault(const Subject& subject, uint64_t seed) {
  constexpr int random_choices = 30;
  Ordinals all = subject.all_columns();
  std::vector<Ordinals> choices{{}, {all.rbegin(), all.rend()}};
  for (const uint32_t column : all) choices.push_back({column});
  std::mt19937_64 random(seed);
  for (int i = 0; i < random_choices && all.size() > 2; ++i) {
    std::ranges::shuffle(all, random);
    choices.push_back(all);
    choices.back().resize(2 + random() % (all.size() - 1));
  }
  for (const Ordinals& columns : choices) {
    if (const Fault fault = fault_in_scan(subject, columns)) {
      return report_scan(subject, columns, *fault);
    }
  }
  return std::nullopt;
}

Fault early_stop_fault(const Subject& subject) {
  for (const Ordinals& columns : {subject.all_columns(), Ordinals()}) {
    for (const size_t wanted : {1, 2}) {
      const Job job = subject.session.start();
      const auto scanner = subject.scanner(job, columns);
      // The last scan is left with partitions that nobody reads.
      for (size_t part = 0; part < scanner->partitions() && (wanted == 1 || part == 0); ++part) {
        size_t given = 0;
        scanner->read(part, [&](const Batch& /*batch*/) { return ++given < wanted; });
        if (given <= wanted) continue;
        return fmt::format("Partition {} gives another batch after emit() has returned false.",
                           part);
      }
    }
  }
  const Fault fault = fault_in_scan(subject, subject.all_columns());
  return fault ? "After scans that stopped early, a full scan " + *fault : fault;
}

Fault partition_fault(const Subject& subject) {
  constexpr int rounds = 5;
  for (int round = 0; round < rounds; ++round) {
    const Job job = subject.session.start();
    const auto first = subject.scanner(job, subject.all_columns());
    const auto second = subject.scanner(job, subject.all_columns());
    auto meanwhile = std::async(std::launch::async, [&] { return read_on_threads(*second); });
    Fault fault = difference(read_on_threads(*first), subject.rows);
    if (!fault) fault = difference(meanwhile.get(), subject.rows);
    if (fault) return "A scan whose partitions are read at once, beside another scan, " + *fault;
  }
  return std::nullopt;
}

}  // namespace graft::test
