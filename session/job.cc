#include "graft/session/job.h"

#include <atomic>
#include <functional>
#include <list>
#include <mutex>
#include <utility>

#include "graft/algebra/interfaces/workers.h"
#include "graft/runtime/interpreter/interpreter.h"
#include "graft/runtime/scheduler.h"
#include "graft/session/cancellation.h"
#include "graft/session/state.h"

namespace graft {

struct Job::State final : Workers {
  State(std::shared_ptr<SessionState> owner, Tracer* tracer)
      : session(std::move(owner)), catalog(*session, context) {
    if (session->warehouse) session->warehouse->catch_up();
    const std::scoped_lock lock(session->mutex);
    settings = session->settings;
    options = {.excluded_rules = settings->excluded_rules(),
               .check_every_rule = settings->validate(),
               .tracer = tracer};
    context.provide<const Registry>(session->registry);
    context.provide<const Settings>(*settings);
    context.provide<const Catalog>(catalog);
    context.provide<const SessionValues>(catalog);
    context.provide<const cache::Caches>(session->tables.caches());
    context.provide(progress);
    context.provide<const Workers>(*this);
    context.provide<const Evaluator>(constant_evaluator());
    context.provide<const RunOptions>(options);
    for (const std::stop_token& token : CancelScope::tokens()) {
      on_stop.emplace_back(token, [this] { cancelled = true; });
    }
    session->cancel_flags.insert(&cancelled);
  }
  ~State() {
    const std::scoped_lock lock(session->mutex);
    session->cancel_flags.erase(&cancelled);
  }

  size_t size() const override { return session->workers.size(); }
  void for_each(size_t count, absl::FunctionRef<void(size_t, size_t)> work) const override {
    Scheduler({session->workers, session->memory, &cancelled})
        .run(count, [&](Task& task, size_t item) { work(item, task.worker()); });
  }
  void check_cancelled() const override {
    if (cancelled) throw Error("QUERY_CANCELLED", "The query was cancelled.");
  }

  std::shared_ptr<SessionState> session;
  Context context;
  StatementCatalog catalog;
  std::shared_ptr<const Settings> settings;
  RunOptions options;
  JobProgress progress;
  std::atomic<bool> cancelled = false;
  std::list<std::stop_callback<std::function<void()>>> on_stop;
};

Job::Job(std::shared_ptr<SessionState> session, Tracer* tracer)
    : state_(std::make_shared<State>(std::move(session), tracer)) {}

Statement Job::parse(std::string_view text, const Parameters& parameters) const {
  Context with_parameters(&context());
  with_parameters.provide<const Parameters>(parameters);
  return sql_parser(session().registry)->statement(text, with_parameters);
}

Statement Job::parse_one(std::string_view text, const Parameters& parameters) const {
  if (Statement statement = parse(text, parameters)) return statement;
  throw Error("PARSE_EMPTY_STATEMENT", "The text holds no statement.");
}

Plan Job::parse_query(std::string_view text, const Parameters& parameters) const {
  const Statement statement = parse_one(text, parameters);
  if (const auto* query = statement.as(Query)) return query->plan;
  throw Error("NOT_A_QUERY", "Only a query has plans, and this statement is not one.",
              statement.origin());
}

Result Job::execute(const Statement& statement) const {
  const MemoryBudget::Use budget(session().memory);
  Job self = *this;
  Context with_job(&context());
  with_job.provide(self);
  const auto statements = session().registry.require_phase(phases::statements);
  auto outcome = statements->first<Outcome>(statement, with_job);
  if (!outcome) {
    throw Error("UNSUPPORTED_FEATURE.STATEMENT",
                fmt::format("No module can run a {} statement.", statement.kind().name),
                statement.origin());
  }
  return *std::move(outcome);
}

const JobProgress& Job::progress() const { return state_->progress; }
Context& Job::context() const { return state_->context; }
SessionState& Job::session() const { return *state_->session; }
const StatementCatalog& Job::catalog() const { return state_->catalog; }
const Settings& Job::settings() const { return *state_->settings; }
Resources Job::resources() const {
  return {session().workers, session().memory, &state_->cancelled};
}

Tree Job::run_phase(std::string_view name, const Tree& tree) const {
  state_->check_cancelled();
  const MemoryBudget::Use budget(session().memory);
  return session().registry.require_phase(name)->run(tree, context());
}

std::shared_ptr<const Parser> sql_parser(const Registry& registry) {
  if (auto parser = registry.find<Parser>("sql")) return parser;
  throw Error("MODULE_NOT_FOUND",
              "No module provides the SQL parser: the installation lacks the analyzer module.");
}

}  // namespace graft
