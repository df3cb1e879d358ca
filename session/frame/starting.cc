// The frames that a session starts.

#include "graft/session/frame/deferred.h"
#include "graft/session/frame/frame.h"
#include "graft/session/frame/reader.h"
#include "graft/session/session.h"

namespace graft {

using frames::Frame;

DataFrame Session::table(std::string_view name) {
  return Frame::start(state_, UnresolvedRelation(frames::name_parts(name)));
}

DataFrame Session::frame(std::string_view query, const Parameters& parameters) {
  return Frame::start(state_, [&](const Job& job) { return job.parse_query(query, parameters); });
}

DataFrame Session::frame(std::shared_ptr<const Relation> relation, std::string name) {
  return Frame::start(state_,
                      [&](const Job& job) { return scan_of({name, relation}, job.context()); });
}

DataFrame Session::range(int64_t start, int64_t end, int64_t step) {
  return Frame::start(
      state_, UnresolvedTableFunction("range", Exprs{Literal(start), Literal(end), Literal(step)}));
}

DataFrame Session::range(int64_t end) { return range(0, end); }

DataFrameReader Session::read() { return DataFrameReader(state_); }

}  // namespace graft
