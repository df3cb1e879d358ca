// The functions on JSON text, and the source of JSON files.

#include <absl/strings/ascii.h>

#include "graft/plugins/json/conversion.h"
#include "graft/plugins/json/inference.h"
#include "graft/plugins/json/json_tuple.h"
#include "graft/plugins/json/path.h"
#include "graft/plugins/json/schema.h"
#include "graft/plugins/json/source/json_format.h"
#include "graft/plugins/json/writer.h"

namespace graft::json {
namespace {

using enum TypeId;
using Columns = std::span<const Column>;

// What the functions that take no options read.
constexpr Leniency by_default = {.non_numbers = false, .control_characters = true};

std::string_view text_at(const Column& texts, size_t row) {
  return texts->slots<StringRef>()[row].view();
}

bool is_blank(std::string_view text) { return absl::StripAsciiWhitespace(text).empty(); }

bool is_absent(const Column& texts, size_t row) {
  return texts->is_null(row) || is_blank(text_at(texts, row));
}

// Parses each text that is neither NULL nor blank. `append(root, row, out)` adds the row's result,
// or returns false for a NULL.
Column each_document(DataType type, const Column& texts, const Leniency& leniency,
                     absl::FunctionRef<bool(const Item*, size_t, ColumnBuilder&)> append) {
  DocumentParser parser(leniency);
  ColumnBuilder out(type);
  for (size_t row = 0; row < texts->size; ++row) {
    if (is_absent(texts, row) || !append(parser.parse(text_at(texts, row)), row, out)) {
      out.append_null();
    }
  }
  return out.finish();
}

bool has_string_keys(DataType type) {
  if (type.is(map) && !type.key().is(string)) return false;
  if (type.storage() == Storage::list) return has_string_keys(type.element());
  return std::ranges::all_of(type.fields(), has_string_keys, &Field::type);
}

Signature resolve_from_json(const Arguments& arguments) {
  Signature signature = reading_signature(arguments);
  const auto refuse = [&](const char* subclass, std::string_view cause) {
    throw Error(fmt::format("DATATYPE_MISMATCH.{}", subclass),
                fmt::format("Cannot read JSON as {}: {}.", to_sql(signature.result), cause));
  };
  if (!signature.result.is_nested()) refuse("INVALID_JSON_SCHEMA", "it is no struct, array or map");
  if (!has_string_keys(signature.result)) refuse("INVALID_JSON_MAP_KEY_TYPE", "keys are strings");
  return signature;
}

KernelPtr bind_from_json(const Binding& binding) {
  const Options options = options_of(binding);
  return column_kernel([rules = ConversionRules(options, binding.settings.time_zone()),
                        bad_records = BadRecords(options, binding.result),
                        type = binding.result](Columns texts, size_t rows) {
    DocumentParser parser(rules.leniency);
    Converter converter(type, rules, bad_records.text_field());
    for (size_t row = 0; row < rows; ++row) {
      if (is_absent(texts[0], row)) {
        converter.append_null();
        continue;
      }
      const std::string_view text = text_at(texts[0], row);
      if (!converter.append(parser.parse(text), text)) bad_records.report(text);
    }
    return converter.finish();
  });
}

Signature resolve_to_json(const Arguments& arguments) {
  Signature signature = writing_signature(arguments);
  if (!arguments.type(0).is_nested() && !arguments.type(0).is(null)) {
    throw Error("DATATYPE_MISMATCH.INVALID_JSON_SCHEMA",
                fmt::format("`to_json` takes a struct, an array or a map, not {}.",
                            to_sql(arguments.type(0))));
  }
  return signature;
}

KernelPtr bind_to_json(const Binding& binding) {
  const Options options = options_of(binding);
  return column_kernel([values = ValueWriter(options, binding.settings.time_zone()),
                        pretty = options.flag("pretty", false)](Columns given, size_t rows) {
    ColumnBuilder out(string);
    Writer writer(pretty);
    for (size_t row = 0; row < rows; ++row) {
      if (given[0]->is_null(row)) {
        out.append_null();
        continue;
      }
      writer.clear();
      values.write(given[0], row, writer);
      out.append_string(writer.text());
    }
    return out.finish();
  });
}

KernelPtr bind_schema_of_json(const Binding& binding) {
  const Options options = options_of(binding);
  const InferenceRules rules(options, binding.settings.time_zone(), /*keeps_everything=*/false);
  return builder_kernel(
      binding, Nulls::give_null,
      [rules, leniency = Leniency::parse(options)](ColumnBuilder& out, Columns texts, size_t row) {
        const std::string_view text = text_at(texts[0], row);
        DocumentParser parser(leniency);
        TypeGuess guess(rules);
        if (const Item* root = parser.parse(text)) {
          guess.see(*root);
        } else if (!is_blank(text)) {
          throw Error("MALFORMED_RECORD_IN_PARSING.WITHOUT_SUGGESTION",
                      fmt::format("This is not JSON: {:.200}", text));
        }
        out.append_string(to_sql(guess.best()));
      });
}

Column extracted(Columns arguments, size_t) {
  const Column& paths = arguments[1];
  std::string_view spelt;
  std::optional<Path> path;
  Writer writer;
  return each_document(string, arguments[0], by_default,
                       [&](const Item* root, size_t row, ColumnBuilder& out) {
                         if (!root || paths->is_null(row)) return false;
                         if (text_at(paths, row) != spelt)
                           path = parse_path(spelt = text_at(paths, row));
                         writer.clear();
                         if (!path || !extract(*root, *path, writer)) return false;
                         out.append_string(writer.text());
                         return true;
                       });
}

Column array_lengths(Columns texts, size_t) {
  return each_document(integer, texts[0], by_default, [](const Item* root, size_t, auto& out) {
    if (!root || root->kind != Kind::array) return false;
    int32_t length = 0;
    for ([[maybe_unused]] const Item& element : *root) ++length;
    out.append_slot(&length);
    return true;
  });
}

Column object_keys(Columns texts, size_t) {
  return each_document(DataType::array(string), texts[0], by_default,
                       [](const Item* root, size_t, ColumnBuilder& out) {
                         if (!root || root->kind != Kind::object) return false;
                         for (const Item& member : *root) out.child(0).append_string(member.key);
                         out.close_row();
                         return true;
                       });
}

// These cast nothing to a string.
void define_on_texts(Module& module, Names names, size_t count, DataType result,
                     Column (*function)(Columns, size_t)) {
  const auto resolve = [count, result](const Arguments& arguments) {
    arguments.expect_count(count);
    for (size_t i = 0; i < count; ++i) {
      if (!arguments.type(i).is(string) && !arguments.type(i).is(null))
        arguments.reject(i, "STRING");
    }
    return Signature{.parameters = std::vector<DataType>(count, string),
                     .result = result,
                     .gives_null = true,
                     .can_fail = false};
  };
  define_function(module, names, resolve,
                  [function](const Binding&) { return column_kernel(function); });
}

}  // namespace
}  // namespace graft::json

GRAFT_PLUGIN(module) {
  using namespace graft;
  using namespace graft::json;
  define_prepared_function(module, {"from_json"}, prepare_with_schema(parse_any_schema),
                           resolve_from_json, bind_from_json);
  define_prepared_function(module, {"to_json"}, prepare_with_options, resolve_to_json,
                           bind_to_json);
  define_prepared_function(module, {"schema_of_json"}, prepare_with_sample, writing_signature,
                           bind_schema_of_json);
  define_on_texts(module, {"get_json_object"}, 2, TypeId::string, extracted);
  define_on_texts(module, {"json_array_length"}, 1, TypeId::integer, array_lengths);
  define_on_texts(module, {"json_object_keys"}, 1, DataType::array(TypeId::string), object_keys);
  define_json_tuple(module);
  for (const char* name : {"json", "jsonl", "ndjson"}) module.provide(name, json_format());
}
