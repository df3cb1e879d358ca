#include "graft/tools/bench/native/jobs.h"

#include <absl/strings/str_split.h>

#include <future>
#include <numeric>

#include "graft/session/api.h"

namespace graft::bench {
namespace {

// Holds all the arrays, as a table does. Gives their rows, and the sum of their first column.
Jobs::Rows fetch_arrow(const DataFrame& frame) {
  ArrowArrayStream stream;
  to_arrow(frame, &stream);
  std::vector<ArrowArray> batches;
  int64_t rows = 0;
  int64_t sum = 0;
  while (true) {
    ArrowArray batch;
    if (stream.get_next(&stream, &batch) != 0) {
      throw std::runtime_error(stream.get_last_error(&stream));
    }
    if (!batch.release) break;
    const ArrowArray& first = *batch.children[0];
    const int64_t* values = static_cast<const int64_t*>(first.buffers[1]) + first.offset;
    sum = std::reduce(values, values + first.length, sum);
    rows += batch.length;
    batches.push_back(batch);
  }
  stream.release(&stream);
  for (ArrowArray& batch : batches) batch.release(&batch);
  return {{Value(rows), Value(sum)}};
}

int64_t checked_add(int64_t a, int64_t b) {
  int64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) throw std::overflow_error("The sum overflows.");
  return sum;
}

// SELECT sum(x + x + x) FROM range(rows) AS numbers(x)
int64_t triple_by_hand(int64_t rows, int64_t threads) {
  const auto sum_of = [](int64_t begin, int64_t end) {
    int64_t sum = 0;
    for (int64_t x = begin; x < end; ++x) sum = checked_add(sum, checked_add(checked_add(x, x), x));
    return sum;
  };
  std::vector<std::future<int64_t>> parts;
  parts.reserve(threads);
  for (int64_t t = 0; t < threads; ++t) {
    parts.push_back(
        std::async(std::launch::async, sum_of, rows * t / threads, rows * (t + 1) / threads));
  }
  int64_t sum = 0;
  for (auto& part : parts) sum = checked_add(sum, part.get());
  return sum;
}

// Gives the number of different words, and the letters of all.
Jobs::Rows count_words(const DataFrame& texts) {
  const auto ones = [](const std::string& text) {
    std::vector<std::pair<std::string, int64_t>> words;
    words.reserve(std::ranges::count(text, ' ') + 1);
    for (const std::string_view word : absl::StrSplit(text, ' ')) words.emplace_back(word, 1);
    return words;
  };
  const DataFrame counts =
      texts.as<std::string>().flat_map(ones).reduce_by_key(std::plus()).frame();
  return counts.agg(fn::count("_1"), fn::sum(fn::length("_1") * col("_2"))).collect().rows();
}

std::string first_link(std::string_view line) {
  constexpr std::string_view tag = "<a href=";
  const size_t start = line.find(tag);
  if (start == line.npos) return "";
  line.remove_prefix(start + tag.size());
  return std::string(line.substr(0, line.find('>')));
}

}  // namespace

Jobs::Jobs(size_t threads) : threads_(threads), session_({.threads = threads}) {
  session_.register_function("first_link", first_link);
}

Jobs::Rows Jobs::run(const std::string& job, const std::string& argument) {
  if (job == "sql") return session_.sql(argument).rows();
  if (job == "arrow") return fetch_arrow(session_.frame(argument));
  if (job == "count_words") return count_words(session_.frame(argument));
  if (job == "triple_by_hand") {
    return {{Value(triple_by_hand(std::stoll(argument), static_cast<int64_t>(threads_)))}};
  }
  throw std::invalid_argument("There is no job named " + job + ".");
}

}  // namespace graft::bench
