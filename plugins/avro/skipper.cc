#include "graft/plugins/avro/skipper.h"

namespace graft::avro {
namespace {

Step skip_bytes(uint64_t size) {
  return [size](Input& in) { in.take(size); };
}

Step skip_items(const Type& type) {
  return [&type, skip = skipper(*type.items)](Input& in) {
    for_each_run(in, type, [&](uint64_t count, std::optional<uint64_t> bytes) {
      if (bytes) {
        in.take(*bytes);
        return;
      }
      for (; count > 0; --count) {
        if (type.kind == Kind::map) in.read_bytes();
        skip(in);
      }
    });
  };
}

}  // namespace

Step skipper(const Type& type) {
  if (type.min_bytes == 0) return skip_bytes(0);
  std::vector<Step> parts;
  switch (type.kind) {
    case Kind::null:
    case Kind::boolean:
    case Kind::fixed:
      return skip_bytes(type.min_bytes);
    case Kind::float32:
      return skip_bytes(sizeof(float));
    case Kind::float64:
      return skip_bytes(sizeof(double));
    case Kind::int32:
    case Kind::int64:
    case Kind::enumeration:
      return [](Input& in) { in.read_long(); };
    case Kind::bytes:
    case Kind::string:
      return [](Input& in) { in.read_bytes(); };
    case Kind::array:
    case Kind::map:
      return skip_items(type);
    case Kind::record:
      for (const Member& member : type.members) parts.push_back(skipper(*member.type));
      return [parts = std::move(parts)](Input& in) {
        for (const Step& skip : parts) skip(in);
      };
    case Kind::choice:
      break;
  }
  for (const TypeRef& branch : type.branches) parts.push_back(skipper(*branch));
  return by_branch(std::move(parts));
}

Step by_branch(std::vector<Step> steps) {
  return [steps = std::move(steps)](Input& in) { steps[in.read_index(steps.size())](in); };
}

}  // namespace graft::avro
