// What runs a frame.

#include <iostream>

#include "graft/session/explain.h"
#include "graft/session/frame/batch_stream.h"
#include "graft/session/frame/frame.h"
#include "graft/session/frame/functions.h"
#include "graft/session/text/table_text.h"

namespace graft {

QueryPlans DataFrame::plans() const { return {frame_->job(), frame_->query()}; }

std::string DataFrame::explain(ExplainMode mode) const {
  QueryPlans query = plans();
  return graft::explain(query, mode);
}

Result DataFrame::collect() const { return frame_->job().execute(Query(frame_->query())); }

uint64_t DataFrame::count() const { return agg(fn::count("*")).collect().rows()[0][0].integer(); }

BatchStream DataFrame::stream() const { return {frame_->session(), frame_->query()}; }

void DataFrame::show(size_t rows) const { show(std::cout, rows); }

void DataFrame::show(std::ostream& out, size_t rows) const {
  Result result = limit(std::max(rows, rows + 1)).collect();
  const bool has_more = result.row_count() > rows;
  if (has_more) {
    Batch& last = result.batches.back();
    last = take(last, Selection::all(last.size - 1));
  }
  std::string text;
  append_table(result, text, [&] { out << std::exchange(text, {}); });
  out << text;
  if (has_more) out << fmt::format("only showing top {} row{}\n", rows, rows == 1 ? "" : "s");
}

void DataFrame::create_view(const std::string& name) const {
  frame_->job().execute(CreateView(TableName{name}, frame_->query(), true, IfExists::replace));
}

}  // namespace graft
