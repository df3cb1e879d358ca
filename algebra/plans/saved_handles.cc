// Relations and functions in plan JSON: names that the loading session looks up.

#include <absl/strings/str_join.h>

#include "graft/algebra/expressions/aggregate_steps.h"
#include "graft/algebra/expressions/call.h"
#include "graft/algebra/interfaces/catalog.h"
#include "graft/algebra/interfaces/function.h"
#include "graft/algebra/interfaces/source.h"
#include "graft/rules/handle.h"

namespace graft {
namespace {

std::shared_ptr<const Relation> find_table(const FieldReader& in, const TableName& name) {
  const auto entry = name.empty() ? std::nullopt : in.context().get<const Catalog>().find(name);
  const std::string quoted = "`" + absl::StrJoin(name, ".") + "`";
  if (!entry) in.fail("there is no table " + quoted);
  if (!entry->relation) in.fail(quoted + " was a table or a cached view, and now is a plain view");
  return entry->relation;
}

}  // namespace

void write_field(FieldWriter& out, const RelationRef& ref) {
  const RelationAddress address = ref.address ? *ref.address : RelationAddress{.table = {ref.name}};
  out.begin_record();
  out.key("name");
  out.text(ref.name);
  if (!address.table.empty()) {
    out.key("table");
    write_value(out, address.table);
  } else if (!address.source.empty()) {
    out.key("source");
    out.text(address.source);
    out.key("path");
    out.text(address.arguments.at(0).bytes());
  } else {
    out.key("function");
    out.text(address.function);
    out.key("arguments");
    write_value(out, address.arguments);
  }
  out.end_record();
}

void read_field(FieldReader& in, RelationRef& ref) {
  RelationAddress address;
  if (in.has("source")) {
    const auto path = in.get<std::string>("path");
    address = {.source = in.get<std::string>("source"), .arguments = {path}};
    ref.relation =
        find_extension<DataSource>(in, address.source)->open({{"path", path}}, {}, in.context());
  } else if (in.has("function")) {
    address = {.function = in.get<std::string>("function"),
               .arguments = in.get<std::vector<Value>>("arguments")};
    ref.relation = find_extension<TableFunction>(in, address.function)->open(address.arguments);
  } else {
    address.table = in.get<TableName>("table");
    ref.relation = find_table(in, address.table);
  }
  ref.name = in.get<std::string>("name");
  ref.address = std::make_shared<RelationAddress>(std::move(address));
}

void read_field(FieldReader& in, FunctionRef& function) {
  function = function_or_step(in.text(), [&](std::string_view name) {
    return find_extension<Function>(in, std::string(name));
  });
}

}  // namespace graft
