#include "graft/plugins/avro/decoder.h"

#include <algorithm>

#include "graft/plugins/avro/fault.h"
#include "graft/plugins/avro/names.h"
#include "graft/plugins/avro/scalar_decoder.h"
#include "graft/plugins/avro/sql_types.h"

namespace graft::avro {
namespace {

Step decoder(const Type& written, const Type& expected, const Target& target);

Target part_of(const Target& whole, ColumnBuilder& column, const std::string& name) {
  return {column, path_to(whole.path, name), whole.julian_dates};
}

Target field_of(const Target& whole, size_t field) {
  return part_of(whole, whole.column.child(field), whole.column.type().fields()[field].name);
}

Step null_into(ColumnBuilder& column) {
  return [&column](Input& /*in*/) { column.append_null(); };
}

// A union's branch that does not fit is no error until a value takes it.
Step failing(std::string cause) {
  return [cause = std::move(cause)](Input& /*in*/) {
    throw Fault("AVRO_INCOMPATIBLE_READ_TYPE", cause);
  };
}

Step mismatch(const Type& written, const Target& target) {
  return failing(fmt::format("`{}` is {} in it, which cannot be read as {}", target.path,
                             describe(written), to_sql(target.column.type())));
}

Step default_decoder(const Member& member, const Target& target) {
  if (!member.default_value) {
    return failing(
        fmt::format("it lacks `{}`, which has no valid default in `avroSchema`", target.path));
  }
  return [&member, decode = decoder(*member.type, *member.type, target)](Input& /*in*/) {
    Input value(*member.default_value);
    decode(value);
  };
}

std::optional<size_t> find_member(const NameIndex& written, const Member& expected) {
  auto found = written.find(expected.name);
  for (const std::string& alias : expected.aliases) {
    if (!found) found = written.find(alias);
  }
  return found;
}

Step record_decoder(const Type& written, const Type& expected, const Target& target) {
  const NameIndex in_file(written.members);
  const NameIndex in_schema(expected.members);
  std::vector<Step> steps(written.members.size());
  for (size_t i = 0; const Field& field : target.column.type().fields()) {
    const Target part = field_of(target, i++);
    const auto known = in_schema.find(field.name);
    if (!known) {
      steps.push_back(null_into(part.column));
      continue;
    }
    const Member& member = expected.members[*known];
    if (const auto found = find_member(in_file, member)) {
      if (steps[*found]) {
        throw Fault("AMBIGUOUS_REFERENCE_TO_FIELDS",
                    fmt::format("its field `{}` matches both `{}` and another",
                                written.members[*found].name, part.path));
      }
      steps[*found] = decoder(*written.members[*found].type, *member.type, part);
    } else {
      steps.push_back(default_decoder(member, part));
    }
  }
  for (size_t i = 0; i < written.members.size(); ++i) {
    if (!steps[i]) steps[i] = skipper(*written.members[i].type);
  }
  return [steps = std::move(steps), &column = target.column](Input& in) {
    for (const Step& step : steps) step(in);
    column.close_row();
  };
}

Step list_decoder(const Type& written, const Type& expected, const Target& target) {
  ColumnBuilder& items = target.column.child(0);
  Step item;
  if (written.kind == Kind::array) {
    item = decoder(*written.items, *expected.items, part_of(target, items, "element"));
  } else {
    item = [&items, &keys = items.child(0),
            value = decoder(*written.items, *expected.items,
                            part_of(target, items.child(1), "value"))](Input& in) {
      keys.append_string(in.read_bytes());
      value(in);
      items.close_row();
    };
  }
  return [&written, &column = target.column, item = std::move(item)](Input& in) {
    for_each_run(in, written, [&](uint64_t count, std::optional<uint64_t> /*bytes*/) {
      for (; count > 0; --count) item(in);
    });
    column.close_row();
  };
}

bool promotes(Kind from, Kind to) {
  const auto is_text = [](Kind kind) { return kind == Kind::bytes || kind == Kind::string; };
  return (from >= Kind::int32 && from < to && to <= Kind::float64) ||
         (is_text(from) && is_text(to));
}

// The branch that Avro's rules read a value of this type as.
std::optional<size_t> branch_for(const Type& written, const Type& choice) {
  const auto first = [&](auto fits) -> std::optional<size_t> {
    const auto found =
        std::ranges::find_if(choice.branches, [&](const TypeRef& branch) { return fits(*branch); });
    if (found == choice.branches.end()) return std::nullopt;
    return found - choice.branches.begin();
  };
  if (const auto same = first([&](const Type& branch) { return &branch == &written; })) return same;
  if (!has_members(choice)) {
    return first([](const Type& branch) { return branch.kind != Kind::null; });
  }
  const auto alike = first([&](const Type& branch) {
    return branch.kind == written.kind &&
           (branch.name == written.name || std::ranges::count(branch.aliases, written.name) > 0);
  });
  return alike ? alike
               : first([&](const Type& branch) { return promotes(written.kind, branch.kind); });
}

// `written` is not a union.
Step branch_decoder(const Type& written, const Type& choice, const Target& target) {
  const auto branch = branch_for(written, choice);
  if (!branch) return mismatch(written, target);
  const Type& expected = *choice.branches[*branch];
  const DataType wanted = target.column.type();
  if (!has_members(choice) || !holds_members(wanted)) return decoder(written, expected, target);

  const auto member = NameIndex(wanted.fields()).find(member_name(choice, *branch));
  Step value = member ? decoder(written, expected, field_of(target, *member)) : skipper(written);
  return [value = std::move(value), member, &column = target.column,
          count = wanted.fields().size()](Input& in) {
    value(in);
    for (size_t i = 0; i < count; ++i) {
      if (i != member) column.child(i).append_null();
    }
    column.close_row();
  };
}

Step decoder(const Type& written, const Type& expected, const Target& target) {
  if (written.kind == Kind::null) return null_into(target.column);
  if (written.kind == Kind::choice) {
    std::vector<Step> branches;
    for (const TypeRef& branch : written.branches) {
      branches.push_back(decoder(*branch, expected, target));
    }
    return by_branch(std::move(branches));
  }
  if (expected.kind == Kind::choice) return branch_decoder(written, expected, target);

  const DataType wanted = target.column.type();
  const auto are_all = [&](Kind kind, TypeId id) {
    return written.kind == kind && expected.kind == kind && wanted.is(id);
  };
  if (are_all(Kind::record, TypeId::structure)) return record_decoder(written, expected, target);
  if (are_all(Kind::array, TypeId::array) ||
      (are_all(Kind::map, TypeId::map) && wanted.key().is(TypeId::string))) {
    return list_decoder(written, expected, target);
  }
  Step scalar = scalar_decoder(written, expected, target);
  return scalar ? std::move(scalar) : mismatch(written, target);
}

}  // namespace

Step row_decoder(const Type& written, const Type& expected, ColumnBuilder& into,
                 bool julian_dates) {
  return decoder(written, expected, {into, "", julian_dates});
}

}  // namespace graft::avro
