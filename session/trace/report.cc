#include "graft/session/trace/report.h"

#include <nlohmann/json.hpp>

namespace graft {
namespace {

using Json = nlohmann::ordered_json;

Json list_of(const auto& items, auto convert) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

template <class T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json firing_json(const Trace& trace, const Trace::Firing& firing) {
  const Trace::Tally& by = trace.tallies()[firing.tally];
  const auto line_json = [](const DiffLine& line) {
    return static_cast<char>(line.mark) + (' ' + line.margin) + line.text +
           (line.folded ? " ..." : "");
  };
  return {{"phase", by.phase},
          {"batch", by.batch},
          {"rule", by.rule},
          {"module", by.module},
          {"file", firing.source.file},
          {"line", firing.source.line},
          {"on_demand", !firing.pass},
          {"diff", list_of(shown_diff(firing), line_json)}};
}

Json tally_json(const Trace::Tally& tally) {
  return {{"phase", tally.phase},
          {"batch", tally.batch},
          {"rule", tally.rule},
          {"module", tally.module},
          {"attempts", tally.attempts},
          {"hits", tally.hits},
          {"nanoseconds", tally.time.count()}};
}

Json hit_json(const Verdict::Hit& hit) {
  return {{"batch", hit.batch},
          {"file", hit.source.file},
          {"line", hit.source.line},
          {"before", hit.before},
          {"after", hit.after}};
}

Json miss_json(const Miss& miss) {
  return {{"cause", to_string(miss.cause)}, {"node", miss.node},        {"pattern", miss.pattern},
          {"file", miss.source.file},       {"line", miss.source.line}, {"reason", miss.reason}};
}

Json verdict_json(const Verdict& verdict) {
  return {{"rule", verdict.rule},
          {"module", verdict.module},
          {"phase", verdict.phase},
          {"summary", verdict.summary},
          {"hits", list_of(verdict.hits, hit_json)},
          {"misses", list_of(verdict.misses, miss_json)}};
}

Json operator_json(const MeasuredPlan::Line& line) {
  return {{"kind", line.node.kind().name},  {"text", line.text},
          {"parent", or_null(line.parent)}, {"estimated_rows", or_null(line.estimated_rows)},
          {"rows", or_null(line.rows)},     {"nanoseconds", absl::ToInt64Nanoseconds(line.time)}};
}

}  // namespace

std::string to_json(const Report& report, const std::string& plan) {
  Json json = Json::object();
  if (const Trace* trace = report.trace) {
    json["trace"] =
        list_of(trace->firings(), [&](const auto& one) { return firing_json(*trace, one); });
    json["rules"] = list_of(trace->tallies_by_time(), tally_json);
  }
  if (!report.why.empty()) json["why"] = list_of(report.why, verdict_json);
  if (report.measured) {
    json["operators"] = list_of(report.measured->lines, operator_json);
    json["nanoseconds"] = absl::ToInt64Nanoseconds(report.measured->elapsed);
  }
  if (report.error) {
    json["error"] = {{"class", report.error->error_class()}, {"message", report.error->what()}};
  }
  std::string text = json.dump(-1, ' ', false, Json::error_handler_t::replace);
  if (!plan.empty())
    text.insert(text.size() - 1, (json.empty() ? "\"plan\":" : ",\"plan\":") + plan);
  return text;
}

}  // namespace graft
