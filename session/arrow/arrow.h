#pragma once

// Rows to and from any library that speaks Arrow's C Stream Interface:
//
//   ArrowArrayStream stream;
//   to_arrow(sales.where(sales["amount"] > 100), &stream);
//   DataFrame large = from_arrow(session, &stream);

#include <cstddef>
#include <functional>
#include <memory>
#include <string>

#include "graft/session/arrow/c_abi.h"

namespace graft {

class DataFrame;
class Relation;
class Session;
struct Result;

struct ArrowOptions {
  // What TIMESTAMP columns are labelled with. The values are the same instants in any zone.
  std::string time_zone = "UTC";
  // Strings and binaries get 64-bit offsets.
  bool large_strings = false;
  // Smaller batches are merged, which copies them and holds their rows back until there are enough.
  size_t min_batch_rows = 1024;
};

// Starts the query, which then runs a little ahead of the stream's reader. To release the stream
// cancels the rest. The stream and each of its arrays may outlive everything else. If this throws,
// `out` is untouched.
void to_arrow(const DataFrame& frame, ArrowArrayStream* out, const ArrowOptions& options = {});
void to_arrow(Result result, ArrowArrayStream* out, const ArrowOptions& options = {});

// Reads the stream to its end now, and releases it, even on failure. The frame holds the batches as
// they are, and each query converts what it reads of them.
DataFrame from_arrow(Session& session, ArrowArrayStream* stream);

// Fills `out` with a new stream of the same columns, or throws. Any thread may call it, and several
// may at once.
using OpenArrowStream = std::function<void(ArrowArrayStream* out)>;
// Opens one stream now, for its schema, and another for each scan, which holds only the batches
// that it is working on.
DataFrame from_arrow(Session& session, OpenArrowStream open);

// The same two as relations, for Session::register_table() or a plugin's DataSource.
std::shared_ptr<const Relation> arrow_relation(ArrowArrayStream* stream);
std::shared_ptr<const Relation> arrow_relation(OpenArrowStream open);

}  // namespace graft
