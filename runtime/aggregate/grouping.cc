#include "graft/runtime/aggregate/grouping.h"

#include <algorithm>
#include <utility>

namespace graft {
namespace {

constexpr size_t groups_per_morsel = 4 * batch_capacity;

// Drops the groups once the task wants no more.
auto giving(Task& task, Grouping::Give give) {
  return [&task, give](std::span<const Column> keys, Groups groups) {
    if (task.wants_more()) give(task, keys, groups);
  };
}

}  // namespace

Grouping::Grouping(Execution& execution, const Schema& keys, const Updater& updater)
    : execution_(execution),
      updater_(updater),
      layout_(updater.states_size(), keys),
      workers_(execution),
      merge_arenas_(execution) {}

void Grouping::finish(Give give) {
  const Workers workers = workers_.all();
  const auto any = [&](auto test) { return std::ranges::any_of(workers, test); };
  const auto each = [&](auto step) {
    execution_.for_each_morsel(workers.size(), [&](Task&, size_t i) { step(*workers[i]); });
  };
  const auto has_runs = [](WorkerGroups* one) { return !one->sorted.runs().empty(); };
  const auto has_array = [](WorkerGroups* one) { return one->dense.size() != 0; };
  const auto has_table = [](WorkerGroups* one) { return one->table != nullptr; };

  if (std::ranges::all_of(workers, has_runs) && finish_sorted(workers, give)) return;
  if (any(has_runs) || (any(has_array) && any(has_table))) {
    each([](WorkerGroups& one) {
      one.leave_sorted();
      one.leave_table_if_dense();
    });
  }
  if (!any(has_table)) return finish_dense(workers, give);
  if (any(has_array)) each([](WorkerGroups& one) { one.leave_dense(); });
  finish_tables(workers, give);
}

// False if the workers' runs overlap in more than their ends.
bool Grouping::finish_sorted(const Workers& workers, Give give) {
  using Run = SortedGroups::Run;
  std::vector<Run*> runs;
  for (WorkerGroups* worker : workers) {
    for (Run& run : worker->sorted.runs()) runs.push_back(&run);
  }
  std::ranges::sort(runs, {},
                    [](Run* run) { return std::pair(run->keys.front(), run->keys.back()); });
  const auto overlap = [](Run* a, Run* b) { return a->keys.back() > b->keys.front(); };
  if (std::ranges::adjacent_find(runs, overlap) != runs.end()) return false;

  const size_t stride = layout_.states_size;
  std::vector<size_t> starts;  // of the morsels
  const Run* before = nullptr;
  size_t in_morsel = groups_per_morsel;
  for (size_t i = 0; i < runs.size(); ++i) {
    Run& run = *runs[i];
    if (before && before->keys.back() == run.keys.front()) {
      std::byte* last = before->states + (before->keys.size() - 1) * stride;
      merge_states(updater_, {&last, 1}, {&run.states, 1}, workers[0]->arena);
      run.keys = run.keys.subspan(1);
      run.states += stride;
    }
    if (!run.keys.empty()) before = &run;
    if (in_morsel >= groups_per_morsel) {
      starts.push_back(i);
      in_morsel = 0;
    }
    in_morsel += run.keys.size();
  }
  starts.push_back(runs.size());

  execution_.for_each_morsel(starts.size() - 1, [&](Task& task, size_t morsel) {
    const auto take = giving(task, give);
    IntegerBatcher out(layout_.keys[0].type, take);
    const auto own = std::span(runs).subspan(starts[morsel], starts[morsel + 1] - starts[morsel]);
    for (const Run* run : own) SortedGroups::give(*run, stride, out);
    out.flush();
    for (Run* run : own) *run = {};
  });
  return true;
}

void Grouping::finish_dense(const Workers& workers, Give give) {
  std::vector<DenseGroups*> arrays;
  std::vector<int64_t> pieces;
  for (WorkerGroups* worker : workers) {
    arrays.push_back(&worker->dense);
    worker->dense.list_pieces(pieces);
  }
  std::ranges::sort(pieces);
  pieces.erase(std::ranges::unique(pieces).begin(), pieces.end());

  const size_t morsels = pieces.size() * DenseGroups::piece_size / groups_per_morsel + 1;
  execution_.for_each_morsel(morsels, [&](Task& task, size_t morsel) {
    const auto take = giving(task, give);
    IntegerBatcher out(layout_.keys[0].type, take);
    Arena& arena = merge_arenas_.of(task);
    if (morsel == 0) DenseGroups::give_null(arrays, updater_, arena, out);
    for (size_t i = pieces.size() * morsel / morsels; i < pieces.size() * (morsel + 1) / morsels;
         ++i) {
      DenseGroups::give_piece(arrays, pieces[i], updater_, arena, out);
    }
    out.flush();
  });
  for (DenseGroups* array : arrays) *array = DenseGroups(layout_.states_size);
}

void Grouping::finish_tables(const Workers& workers, Give give) {
  std::vector<GroupTable*> tables;
  StringHeap strings;
  size_t total = 0;
  for (WorkerGroups* worker : workers) {
    if (!worker->table) continue;
    tables.push_back(worker->table.get());
    tables.back()->drop_index();
    strings.adopt(tables.back()->strings());
    total += tables.back()->size();
  }
  // Few groups make few morsels, of several partitions each, so that batches stay full.
  const size_t morsels = std::clamp<size_t>(total / batch_capacity, 1, GroupTable::partition_count);
  execution_.for_each_morsel(morsels, [&](Task& task, size_t morsel) {
    std::vector<RowPages> pages;
    size_t count = 0;
    for (size_t p = morsel; p < GroupTable::partition_count; p += morsels) {
      for (GroupTable* table : tables) {
        count += pages.emplace_back(std::move(table->partition(p))).size();
      }
    }
    std::vector<std::byte*> groups;
    groups.reserve(count);
    for (const RowPages& part : pages)
      part.for_each([&](std::byte* group) { groups.push_back(group); });
    if (tables.size() > 1 || !tables[0]->distinct())
      unite_equal_keys(groups, merge_arenas_.of(task));
    layout_.give(groups, strings.owner(), giving(task, give));
  });
}

// Leaves the first group of each key, with the others merged into it.
void Grouping::unite_equal_keys(std::vector<std::byte*>& groups, Arena& arena) const {
  const GroupIndex index(groups.size() + groups.size() / 2);
  const size_t key_offset = layout_.key_offset();
  std::vector<std::byte*> into;
  std::vector<std::byte*> from;
  const auto merge = [&] {
    merge_states(updater_, into, from, arena);
    into.clear();
    from.clear();
  };
  size_t kept = 0;
  layout_.key.with_equality([&](auto equal) {
    index.visit_prefetched(
        layout_, groups, /*reads_keys=*/true, [&](std::byte* group, uint64_t hash) {
          std::byte* first = index.find_or_add(
              hash,
              [&](const std::byte* other) { return equal(other + key_offset, group + key_offset); },
              [group] { return group; });
          if (first == group) {
            groups[kept++] = group;
            return;
          }
          into.push_back(first);
          from.push_back(group);
          if (into.size() == batch_capacity / 4) merge();
        });
  });
  groups.resize(kept);
  merge();
}

}  // namespace graft
