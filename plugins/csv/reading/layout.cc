#include "graft/plugins/csv/reading/layout.h"

#include <absl/strings/match.h>
#include <fmt/format.h>

#include "graft/plugins/csv/reading/detection.h"

namespace graft::csv {
namespace {

// Reads on until the block has the records that are wanted, or is large and has a few.
Head read_head(TextReader& reader, const Dialect& dialect, size_t wanted) {
  constexpr size_t large = size_t{1} << 20;
  while (true) {
    reader.next(0);
    const Head head{reader.block(), reader.is_last()};
    if (head.is_whole || head.text.size() > max_record_size) return head;
    const size_t enough = head.text.size() < large ? wanted : std::min<size_t>(wanted, 3);
    if (Sample(head, dialect, 0, enough).records.size() == enough) return head;
  }
}

// It may be data all the same, so it is neither read nor dropped.
Error doubtful_row(const TextFile& file, uint64_t offset, std::string_view what) {
  return malformed(file, offset,
                   fmt::format("this looks like a row of {}. Remove it or, if it is data, read the "
                               "file with USING csv OPTIONS (detect true, header true)",
                               what));
}

bool decide_header(const TextFile& file, const Sample& sample, size_t record,
                   const ReadOptions& options) {
  const Verdict verdict = judge_header(sample, record, options);
  if (verdict != Verdict::unclear) return verdict == Verdict::header;
  throw malformed(file, sample.records[record].start,
                  "this may be a header, or data. Say which with the option `header`, as in USING "
                  "csv OPTIONS (detect true, header true)");
}

}  // namespace

Layout read_layout(const TextFile& file, const ReadOptions& options,
                   std::optional<bool> has_header) {
  const size_t wanted = options.detects ? sampled_records : 1;
  TextReader reader(file, {}, size_t{options.detects ? 32U : 4U} << 10);
  const Head head = read_head(reader, options.dialect, wanted);
  if (options.detects && head.text.starts_with("```") && options.dialect.comment != '`') {
    throw malformed(file, 0,
                    "this is a Markdown code fence. Remove both fences, or skip them with USING "
                    "csv OPTIONS (detect true, comment '`')");
  }
  Layout layout{options.detects ? detect_dialect(head, options) : options.dialect};
  layout.line_end = layout.dialect.line_end;
  if (layout.line_end.empty()) layout.line_end = absl::StrContains(head.text, '\n') ? "\n" : "\r";
  layout.start = options.detects ? separator_line_size(head) : 0;

  const Sample sample(head, layout.dialect, layout.start, wanted);
  if (sample.records.empty()) {
    if (head.is_whole) return layout;
    throw malformed(file, {Flaw::too_long, layout.start}, layout.dialect, 0);
  }
  if (!has_header) has_header = options.has_header;
  const size_t index =
      options.detects && has_header != false ? count_title_records(sample, options) : 0;
  if (may_be_no_title(sample, index, layout.dialect, options)) {
    throw malformed(file, sample.records[index - 1].start,
                    fmt::format("this has fewer than the {} values separated by {:?} that follow. "
                                "If it is a title, put an empty line below it. If not, give the "
                                "option `sep` or `mode`, with USING csv OPTIONS (header true)",
                                sample.width, layout.dialect.separator));
  }
  const SampledRecord& first = sample.records[index];
  layout.width = first.raw.size();
  if (!(has_header ? *has_header : decide_header(file, sample, index, options))) return layout;

  if (first.split.flaw != Flaw::none) {
    throw malformed(file, {first.split.flaw, first.split.flaw_at}, layout.dialect, 0);
  }
  while (layout.width > sample.width && sample.text(first, layout.width - 1).empty())
    --layout.width;
  layout.header.emplace();
  const Splitter splitter(layout.dialect);
  Arena names;
  for (size_t column = 0; column < layout.width; ++column) {
    layout.header->emplace_back(options.detects ? sample.text(first, column)
                                                : splitter.text_of(first.raw[column], names));
  }
  layout.header_offset = first.start;
  layout.start = first.split.next;
  if (options.has_header) return layout;
  if (const auto late = find_late_header(sample, index, options)) {
    throw doubtful_row(file, sample.records[*late].start, "units, or a header below a title");
  }
  if (looks_like_units(sample, index + 1, options)) {
    throw doubtful_row(file, sample.records[index + 1].start, "units");
  }
  return layout;
}

void refuse_totals(const TextFile& file, const Layout& layout, const ReadOptions& options,
                   std::string_view record, uint64_t offset) {
  const Sample sample({record, true}, layout.dialect, 0, 1);
  if (!options.has_header && !sample.records.empty() && looks_like_totals(sample, 0)) {
    throw doubtful_row(file, offset, "totals");
  }
}

Error malformed(const TextFile& file, uint64_t offset, std::string_view cause) {
  return file.error_at(offset, "MALFORMED_CSV_RECORD", cause);
}

Error malformed(const TextFile& file, const FlawedRecord& record, const Dialect& dialect,
                size_t width) {
  const auto error = [&](std::string_view cause) { return malformed(file, record.offset, cause); };
  switch (record.flaw) {
    case Flaw::unclosed_quote:
      return error("a quote is never closed");
    case Flaw::text_after_quote:
      return error(
          "text follows a closing quote. Double the quotes inside a quoted value, or set the "
          "option "
          "`escape` or `quote`");
    case Flaw::too_long:
      return error(
          fmt::format("a record is longer than the limit of {} MiB, or a quote in it is "
                      "never closed",
                      max_record_size >> 20));
    default:
      return error(
          fmt::format("expected {} values separated by {:?}, but found {}. The option "
                      "`mode` can keep or drop such records",
                      width, dialect.separator, record.cells));
  }
}

}  // namespace graft::csv
