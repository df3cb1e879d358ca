#include "graft/algebra/interfaces/text_format.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <fmt/format.h>

#include "graft/algebra/data/text.h"
#include "graft/algebra/expressions/operators.h"
#include "graft/algebra/interfaces/phases.h"
#include "graft/rules/registry.h"

namespace graft {
namespace {

using enum TypeId;

DataType options_type() { return DataType::map(string, string); }

Expr options_at(const Arguments& arguments, size_t i, Context& context) {
  Expr none = Literal(Value::of_parts(options_type(), {}));
  if (i >= arguments.size()) return none;
  Expr options = folded(arguments[i], context);
  const Value* value = constant_value(options);
  if (!value || !value->type().is(map)) {
    throw Error("INVALID_OPTIONS.NON_MAP_FUNCTION", "Options must be a constant map().",
                options.origin());
  }
  if (value->parts().empty()) return none;
  if (value->type() == options_type()) return options;
  throw Error("INVALID_OPTIONS.NON_STRING_TYPE",
              fmt::format("Options must be strings, not {}.", to_sql(value->type())),
              options.origin());
}

DataType text_argument(const Arguments& arguments) {
  if (!arguments.type(0).is(string) && !arguments.type(0).is(null)) arguments.reject(0, "STRING");
  return string;
}

}  // namespace

ReadMode read_mode(const Options& options) {
  const std::string mode = absl::AsciiStrToUpper(options.text("mode", "FAILFAST"));
  if (mode == "FAILFAST") return ReadMode::fail_fast;
  if (mode == "PERMISSIVE") return ReadMode::permissive;
  if (mode == "DROPMALFORMED") return ReadMode::drop_malformed;
  throw options.invalid("mode", "FAILFAST, PERMISSIVE or DROPMALFORMED");
}

BadRecords::BadRecords(const Options& options, DataType type) {
  const std::string mode = absl::AsciiStrToUpper(options.text("mode", ""));
  if (mode == "DROPMALFORMED") {
    throw Error("PARSE_MODE_UNSUPPORTED",
                "A function cannot drop rows, so its mode is PERMISSIVE or FAILFAST.");
  }
  fail_fast_ = mode == "FAILFAST";
  const std::string name = options.text("columnnameofcorruptrecord", "_corrupt_record");
  for (size_t i = 0; i < type.fields().size(); ++i) {
    if (type.fields()[i].name != name) continue;
    if (!type.fields()[i].type.is(string)) {
      throw Error("INVALID_CORRUPT_RECORD_TYPE",
                  fmt::format("`{}` takes malformed records, so it must be a STRING.", name));
    }
    text_field_ = i;
  }
}

void BadRecords::report(std::string_view record) const {
  if (!fail_fast_) return;
  throw Error(
      "MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION",
      fmt::format("The mode is FAILFAST, and this does not fit the schema: {:.200}", record));
}

DataType parse_schema(std::string_view ddl, Context& context) {
  const auto parser = context.get<const Registry>().find<Parser>("sql");
  try {
    return parser->type(ddl, context);
  } catch (const Error&) {
    try {
      return parser->type(fmt::format("STRUCT<{}\n>", ddl), context);
    } catch (const Error& error) {
      // Without its origin, which lies in a text that is not the query's.
      throw Error("PARSE_SYNTAX_ERROR",
                  fmt::format("Cannot read the schema '{:.200}'. {}", ddl, error.what()));
    }
  }
}

Exprs prepare_with_options(const Arguments& arguments, Context& context) {
  arguments.expect_count(1, 2);
  return {arguments[0], options_at(arguments, 1, context)};
}

Exprs prepare_with_sample(const Arguments& arguments, Context& context) {
  Exprs prepared = prepare_with_options(arguments, context);
  prepared[0] = folded(prepared[0], context);
  if (!prepared[0].is(Literal)) {
    throw Error("DATATYPE_MISMATCH.NON_FOLDABLE_INPUT",
                fmt::format("`{}` takes a constant string.", arguments.function()));
  }
  if (!constant_value(prepared[0])) arguments.reject_all("UNEXPECTED_NULL");
  text_argument(arguments);
  return prepared;
}

Prepare prepare_with_schema(DataType (*parse)(std::string_view, Context&)) {
  return [parse](const Arguments& arguments, Context& context) -> Exprs {
    arguments.expect_count(2, 3);
    const Expr schema = folded(arguments[1], context);
    const Value* text = constant_value(schema);
    if (!text || !text->type().is(string)) {
      throw Error("INVALID_SCHEMA.NON_STRING_LITERAL", "A schema must be a constant string.",
                  schema.origin());
    }
    return {arguments[0], Literal(Value::null(parse(text->bytes(), context))),
            options_at(arguments, 2, context)};
  };
}

Options options_of(const Binding& binding) {
  Options options;
  for (const Value& entry : constant_value(binding.arguments.back())->parts()) {
    const Value& value = entry.parts()[1];
    if (!value.is_null()) options[absl::AsciiStrToLower(entry.parts()[0].bytes())] = value.bytes();
  }
  return options;
}

Signature reading_signature(const Arguments& arguments) {
  arguments.expect_count(3);
  arguments.constant(2, map);
  return {.parameters = {text_argument(arguments), arguments.type(1), options_type()},
          .result = arguments.type(1),
          .strict = false,
          .gives_null = true};
}

Signature writing_signature(const Arguments& arguments) {
  arguments.expect_count(2);
  arguments.constant(1, map);
  return {.parameters = {arguments.type(0), options_type()}, .result = string};
}

}  // namespace graft
