#pragma once

// What a DataFrame is made of, and how an operator makes the next one:
//
//   DataFrame repeated(const DataFrame& rows, const Col& times) {
//     const frames::Frame& frame = rows.frame();
//     return frame.then(Repeat(frame.bind(times.expr()), frame.input()));
//   }

#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "graft/algebra/plans/fragment.h"
#include "graft/session/frame/data_frame.h"
#include "graft/session/frame/lineage.h"
#include "graft/session/job.h"

namespace graft::frames {

using Scope = std::vector<ScopedColumn>;

// Column ids count from 1 in each frame's own history, which keeps sets of them small. A frame that
// meets another is renumbered first.
class Frame {
 public:
  // A frame with no input, from a plan that is not resolved, or from one that `make` builds with
  // the context's ids.
  static DataFrame start(std::shared_ptr<SessionState> session, const Plan& plan);
  static DataFrame start(std::shared_ptr<SessionState> session,
                         absl::FunctionRef<Plan(const Job&)> make);

  // The next frame: `plan` is built on input(), with expressions that have been through bind().
  DataFrame then(const Plan& plan) const;
  DataFrame then(absl::FunctionRef<Plan(const Job&)> make) const;
  Plan input() const { return FragmentUse(fragment(), true); }
  Expr bind(const Expr& expr) const;
  Exprs bind(Exprs exprs) const;

  // This frame as part of any other plan or statement.
  Plan query() const;
  Job job() const { return {session_, nullptr}; }
  const std::shared_ptr<SessionState>& session() const { return session_; }
  // Throws unless it is of the same session.
  void require_beside(const Frame& other) const;

  const Scope& scope() const { return scope_; }
  Attributes visible() const;
  // The column that has this name, which is not split at dots. Throws if none does, or several.
  AttributeRef column(const std::string& name) const;
  Col reference(std::string_view name) const;

  // A join with `right`. `make` gets the inputs, and a frame of both sides to bind with.
  DataFrame join(const Frame& right,
                 absl::FunctionRef<Plan(const Frame& both, Plan left, Plan right)> make) const;
  // For that frame of both sides. `users["id"] == users["boss"]` cannot be meant for one of them.
  void require_sides_named(const Expr& condition) const;
  // This frame, whose first columns carry on the visible ones of `earlier`: what meant one of those
  // means its successor.
  DataFrame standing_for(const Scope& earlier) const;
  // This frame with the columns that its last projection left out, and with its own as they are.
  // Absent if it does not end in a projection.
  std::optional<DataFrame> widened() const;
  DataFrame with_column(std::string name, const Expr& value) const;

 private:
  // What a frame has from those before it.
  struct History {
    std::shared_ptr<SessionState> session;
    Lineage lineage;
    ColumnId last_id = 0;
  };
  // After many with_column() calls in a row, the rest gather here: a projection for each would take
  // time quadratic in their number.
  struct Additions {
    size_t in_a_row = 0;
    Exprs aliases{};
  };

  Frame(History history, Fragment fragment);
  static std::shared_ptr<Frame> resolve(History history, absl::FunctionRef<Plan(const Job&)> make);
  History next() const { return {session_, derive({lineage_}), last_id_}; }
  std::shared_ptr<const Fragment> fragment() const;
  std::shared_ptr<Frame> with_addition(const std::string& name, const Expr& value) const;

  std::shared_ptr<SessionState> session_;
  Lineage lineage_;
  ColumnId last_id_;
  Plan plan_;  // without the additions
  Scope scope_;
  Additions additions_;
  mutable std::once_flag built_;
  mutable std::shared_ptr<const Fragment> fragment_;
};

}  // namespace graft::frames
