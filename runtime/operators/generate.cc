#include "graft/algebra/plans/generate.h"

#include <array>

#include "graft/runtime/operators/operators.h"
#include "graft/runtime/operators/projection.h"
#include "graft/runtime/per_worker.h"

namespace graft {
namespace {

// A column that is also NULL where `flags` says so.
Column with_nulls(const Column& column, const uint8_t* flags) {
  const Column plain = flatten(column);
  auto result = std::make_shared<ColumnData>(*plain);
  uint8_t* nulls = result->allocate_nulls();
  for (size_t row = 0; row < plain->size; ++row) nulls[row] = flags[row] || plain->is_null(row);
  return result;
}

// The rows of the next batch to give.
struct Pending {
  std::array<uint32_t, batch_capacity> sources;   // in the input batch
  std::array<uint32_t, batch_capacity> elements;  // in the lists' child column
  std::array<int32_t, batch_capacity> positions;
  std::array<uint8_t, batch_capacity> padded;
  size_t size = 0;
  bool any_padded = false;

  void add(uint32_t source, ListRange range, uint32_t first, uint32_t count) {
    for (uint32_t i = 0; i < count; ++i) {
      sources[size + i] = source;
      elements[size + i] = range.offset + first + i;
      positions[size + i] = static_cast<int32_t>(first + i);
      padded[size + i] = 0;
    }
    size += count;
  }

  void add_padded(uint32_t source) {
    add(source, {}, 0, 1);
    padded[size - 1] = 1;
    any_padded = true;
  }
};

class Generation {
 public:
  Generation(const GenerateExecNode& node, Context& context)
      : lists_({Call(node.generator.as(GeneratorCall)->function,
                     node.generator.as(GeneratorCall)->arguments)},
               output_of(node.child), context),
        kept_(node.kept, output_of(node.child), context),
        outer_(node.outer),
        numbered_(node.output.size() > type_of(node.generator).element().fields().size()) {}

  // One row may fill many batches, so this looks out for a LIMIT or a cancellation.
  void run(Task& task, const Batch& batch, Selection rows, Pending& pending, Sink sink) const {
    const Column lists = lists_(task, batch, rows).columns[0];
    const Rows kept = kept_(task, batch, rows);
    const auto flush = [&] {
      const Batch result = assemble(kept.batch, lists->children[0], pending);
      pending.size = 0;
      pending.any_padded = false;
      sink(task, result, Selection::all(result.size));
      return task.wants_more();
    };
    for (size_t i = 0; i < rows.size; ++i) {
      const ListRange range = lists->is_null(i) ? ListRange{} : lists->slots<ListRange>()[i];
      uint32_t done = 0;
      do {
        const uint32_t count = std::min<size_t>(range.size - done, batch_capacity - pending.size);
        pending.add(kept.selection[i], range, done, count);
        if (outer_ && range.size == 0) pending.add_padded(kept.selection[i]);
        done += count;
        if (pending.size == batch_capacity && !flush()) return;
      } while (done < range.size);
    }
    if (pending.size != 0) flush();
  }

 private:
  Batch assemble(const Batch& kept, const Column& elements, const Pending& pending) const {
    const size_t size = pending.size;
    Batch result = take(kept, {pending.sources.data(), size});
    if (numbered_) {
      auto positions = new_column(TypeId::integer, size);
      std::copy_n(pending.positions.data(), size, positions->allocate_data<int32_t>(size));
      result.columns.push_back(pending.any_padded ? with_nulls(positions, pending.padded.data())
                                                  : positions);
    }
    Column records = elements->size == 0 ? repeat(Value::null(elements->type), size)
                                         : take(elements, {pending.elements.data(), size});
    if (pending.any_padded) records = with_nulls(records, pending.padded.data());
    for (const Column& field : records->children) {
      result.columns.push_back(records->nulls ? with_nulls(field, records->nulls) : field);
    }
    return result;
  }

  Projector lists_;
  Projection kept_;
  bool outer_;
  bool numbered_;
};

}  // namespace

// RunGenerate: gives a row for each that a generator makes of an input row.
GRAFT_RULE_TO(RunGenerate, Operator, .mandatory = true) {
  GRAFT_CASE((node), node = GenerateExec.where()) {
    auto& execution = context.get<Execution>();
    return [&execution, generation = Generation(*node, context),
            input = execution.prepare(node->child)](Sink sink) {
      PerWorker<Pending> pending(execution);
      input([&](Task& task, const Batch& batch, Selection rows) {
        generation.run(task, batch, rows, pending.of(task), sink);
      });
    };
  };
}

}  // namespace graft
