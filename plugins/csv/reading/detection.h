#pragma once

// Works out how a file is laid out, from its first records.

#include <cstddef>
#include <cstdint>
#include <optional>

#include "graft/plugins/csv/reading/read_options.h"
#include "graft/plugins/csv/reading/sample.h"

namespace graft::csv {

inline constexpr size_t sampled_records = 200;

// Of a first line such as `sep=;`, which Excel reads; or 0.
size_t separator_line_size(Head head);

// The separator that cuts the most records into the same number of cells, and the quoting and
// padding that go with it. What the options give stays.
Dialect detect_dialect(Head head, const ReadOptions& options);

enum class Verdict : uint8_t { data, header, unclear };

// How many of the records are a title or notes above the header.
size_t count_title_records(const Sample& sample, const ReadOptions& options);
// Above nothing but text, the last of them could as well be a header that is too short, or a row.
bool may_be_no_title(const Sample& sample, size_t count, const Dialect& dialect,
                     const ReadOptions& options);
// A record is a header unless it is like those below it.
Verdict judge_header(const Sample& sample, size_t record, const ReadOptions& options);

// A spreadsheet's furniture: units below the header, or totals at the end.
bool looks_like_units(const Sample& sample, size_t record, const ReadOptions& options);
// A title as wide as the table passes for its `header`, so text above numbers could be either.
std::optional<size_t> find_late_header(const Sample& sample, size_t header,
                                       const ReadOptions& options);
bool looks_like_totals(const Sample& sample, size_t record);

}  // namespace graft::csv
