// Arrow streams out and in. Any Arrow library could be at the other end: this program links none.

#include <iostream>

#include "graft/session/api.h"

using namespace graft;

int main() try {
  Session session;
  const DataFrame squares = session.frame("SELECT id AS n, id * id AS square FROM range(1, 6)");

  // Out, and read as a consumer would.
  ArrowArrayStream stream;
  to_arrow(squares, &stream);
  ArrowSchema schema;
  if (stream.get_schema(&stream, &schema) != 0)
    throw std::runtime_error(stream.get_last_error(&stream));
  std::cout << schema.children[1]->name << " has the format " << schema.children[1]->format << ":";
  schema.release(&schema);
  while (true) {
    ArrowArray batch;
    if (stream.get_next(&stream, &batch) != 0)
      throw std::runtime_error(stream.get_last_error(&stream));
    if (!batch.release) break;
    const ArrowArray& column = *batch.children[1];
    const auto* values = static_cast<const int64_t*>(column.buffers[1]) + column.offset;
    for (int64_t row = 0; row < column.length; ++row) std::cout << ' ' << values[row];
    batch.release(&batch);
  }
  std::cout << '\n';
  stream.release(&stream);

  // In: the frame takes the stream and holds its batches, for any number of queries.
  to_arrow(squares, &stream);
  from_arrow(session, &stream).create_view("t");
  session.frame("SELECT a.n, b.n AS root FROM t a JOIN t b ON a.n = b.square ORDER BY 1").show();

  // In, for data that should not be held: each query opens a stream of its own.
  const DataFrame numbers =
      from_arrow(session, [&](ArrowArrayStream* out) { to_arrow(session.range(1'000'000), out); });
  numbers.agg(fn::sum("id")).show();
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
