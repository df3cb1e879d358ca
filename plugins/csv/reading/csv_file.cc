#include "graft/plugins/csv/reading/csv_file.h"

#include <absl/strings/match.h>

#include <algorithm>
#include <utility>

#include "graft/plugins/csv/reading/sample.h"

namespace graft::csv {

constexpr uint64_t least_part_size = uint64_t{128} << 10;
constexpr uint64_t most_part_size = uint64_t{8} << 20;

CsvFile::CsvFile(TextFile text, Layout layout, size_t width, const ReadOptions& options,
                 bool infers)
    : text_(std::move(text)),
      layout_(std::move(layout)),
      splitter_(layout_.dialect),
      width_(width),
      options_(options),
      infers_(infers) {
  if (layout_.width == 0) return;
  const uint64_t size = std::clamp(text_.file().info.size / 32, least_part_size, most_part_size);
  const std::vector<TextRange> ranges = text_.parts(size, layout_.line_end, layout_.start);
  parts_ = std::vector<Part>(ranges.size());
  for (size_t i = 0; i < ranges.size(); ++i) parts_[i].lines = ranges[i];
  parts_.back().lines.end = TextRange().end;
}

void CsvFile::prepare(size_t index, const Workers& workers) const {
  Part& part = parts_[index];
  const std::scoped_lock lock(part.mutex);
  if (part.is_prepared) return;
  // From a wrong start, one record may seem to take the rest of the file.
  part.survey =
      index == 0 ? pass_over(part.lines, max_record_size, workers)
                 : pass_over({likely_start(part.lines), part.lines.end}, most_part_size, workers);
  part.is_prepared = true;
}

const Survey& CsvFile::survey(size_t index, const Workers& workers) const {
  prepare(index, workers);
  if (const auto failure = chain(index, workers)) {
    throw malformed(text_, *failure, layout_.dialect, width_);
  }
  return parts_[index].survey;
}

std::optional<FlawedRecord> CsvFile::chain(size_t index, const Workers& workers) const {
  const std::scoped_lock lock(mutex_);
  for (; chained_ <= index; ++chained_) {
    prepare(chained_, workers);
    Part& part = parts_[chained_];
    const uint64_t start = chained_ == 0 ? layout_.start : parts_[chained_ - 1].survey.range.end;
    const auto& failure = part.survey.failure;
    const bool gave_up = chained_ != 0 && failure && failure->flaw == Flaw::too_long;
    if (part.survey.range.begin != start || gave_up) {
      part.survey = pass_over({start, part.lines.end}, max_record_size, workers);
    }
    if (failure) return failure;
  }
  return std::nullopt;
}

TextRange CsvFile::range(size_t index, const Workers& workers) const {
  const TextRange lines = parts_[index].lines;
  if (!layout_.dialect.quotes_span_lines || layout_.dialect.quote == no_character) return lines;
  // The next part will need it, and meanwhile other threads survey the parts before.
  if (index + 1 < parts()) prepare(index, workers);
  return {index == 0 ? lines.begin : survey(index - 1, workers).range.end, lines.end};
}

// The first line from which a few records are well formed.
uint64_t CsvFile::likely_start(TextRange lines) const {
  constexpr size_t most_tries = 200;
  const Dialect& dialect = layout_.dialect;
  TextReader reader(text_, lines, size_t{16} << 10);
  reader.next(0);
  const std::string_view text = reader.block();
  if (!absl::StrContains(text, dialect.quote)) return lines.begin;
  for (size_t start = 0, tries = 0; tries < most_tries; ++tries) {
    const Sample sample({text, false}, dialect, start, 3);
    if (sample.width == width_ && sample.regular == sample.records.size()) {
      const std::string_view first = sample.records[0].raw[0];
      if (first.starts_with(dialect.quote) || !first.ends_with(dialect.quote)) {
        return lines.begin + start;
      }
    }
    start = text.find(layout_.line_end, start);
    if (start == std::string_view::npos) break;
    start += layout_.line_end.size();
  }
  return lines.begin;
}

Survey CsvFile::pass_over(TextRange range, size_t longest_record, const Workers& workers) const {
  Survey survey{range};
  if (infers_) survey.guesses.assign(width_, options_.new_guess());
  RecordReader records(text_, splitter_, width_, range, batch_capacity, longest_record);
  while (records.next()) {
    workers.check_cancelled();
    const auto flawed = records.flawed();
    if (!flawed.empty() &&
        (options_.mode == ReadMode::fail_fast || flawed.back().flaw == Flaw::too_long)) {
      survey.failure = options_.mode == ReadMode::fail_fast ? flawed.front() : flawed.back();
      break;
    }
    if (options_.mode == ReadMode::drop_malformed) records.drop_flawed();
    survey.rows += records.size();
    if (!infers_ || records.size() == 0) continue;
    for (size_t column = 0; column < width_; ++column) {
      survey.guesses[column].see(records, column, options_.reader);
    }
    const std::string_view last = records.record(records.size() - 1);
    survey.last_record = last;
    survey.last_offset = records.offset_of(last);
  }
  survey.range.end = records.position();
  return survey;
}

}  // namespace graft::csv
