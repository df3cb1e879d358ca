#include "graft/plugins/json/source/survey.h"

#include <exception>
#include <mutex>

namespace graft::json {
namespace {

// What reading one part has found.
struct Findings {
  TypeGuess guess;
  uint64_t records = 0;
  bool is_standard = true;
  Position end{};
  std::exception_ptr error{};
};

// Parts are read at once, from where they seem to start, and are folded in order. One that does
// not start where the last has ended is read again from there. So the result, and the first error,
// are those of a single reader.
class Survey {
 public:
  Survey(std::span<const DataFile> files, std::span<Split> splits, const ReadOptions& options,
         const Workers& workers, TypeGuess* guess)
      : options_(&options), workers_(&workers), guess_(guess) {
    for (size_t i = 0; i < files.size(); ++i) {
      for (Part& part : splits[i].parts) tasks_.push_back({&files[i], &splits[i], &part});
      splits[i].is_certain = splits[i].is_standard = true;
    }
  }

  uint64_t run() {
    workers_->for_each(tasks_.size(), [&](size_t task, size_t /*worker*/) {
      Findings findings = read(tasks_[task]);
      const std::scoped_lock lock(mutex_);
      tasks_[task].findings.emplace(std::move(findings));
      while (!has_failed_ && folded_ < tasks_.size() && tasks_[folded_].findings) {
        fold(tasks_[folded_++]);
      }
    });
    return records_;
  }

 private:
  struct Task {
    const DataFile* file;
    Split* split;
    Part* part;
    std::optional<Findings> findings{};
  };

  Findings read(const Task& task) const {
    Findings found{TypeGuess(options_->inference)};
    try {
      const TextFile text(*task.file, options_->encoding);
      RecordReader reader(text, *task.part, options_->conversion.leniency);
      while (const auto record = reader.next()) {
        if (++found.records % batch_capacity == 0) workers_->check_cancelled();
        found.is_standard &= record->object != nullptr;
        if (record->object) {
          if (guess_) found.guess.see(*record->object);
        } else if (options_->mode == ReadMode::fail_fast) {
          throw reader.fault();
        } else if (options_->mode == ReadMode::permissive) {
          found.guess.see_text_field(options_->corrupt_column);
        }
      }
      found.is_standard &= reader.parser().was_standard();
      found.end = reader.position();
    } catch (const Error&) {
      found.error = std::current_exception();
    }
    return found;
  }

  void fold(Task& task) {
    const bool is_misplaced = task.part->begin.offset != 0 && task.part->begin != reached_;
    if (is_misplaced) task.part->begin = reached_;
    Findings found = is_misplaced ? read(task) : std::move(*task.findings);
    task.findings.reset();
    has_failed_ = found.error != nullptr;
    if (has_failed_) std::rethrow_exception(found.error);
    if (guess_) guess_->merge(std::move(found.guess));
    task.split->is_standard &= found.is_standard;
    records_ += found.records;
    reached_ = found.end;
  }

  const ReadOptions* options_;
  const Workers* workers_;
  TypeGuess* guess_;
  std::vector<Task> tasks_;

  std::mutex mutex_;
  size_t folded_ = 0;
  bool has_failed_ = false;
  Position reached_;
  uint64_t records_ = 0;
};

}  // namespace

uint64_t survey(std::span<const DataFile> files, std::span<Split> splits,
                const ReadOptions& options, const Workers& workers, TypeGuess* guess) {
  return Survey(files, splits, options, workers, guess).run();
}

}  // namespace graft::json
