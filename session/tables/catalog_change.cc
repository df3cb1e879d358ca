#include "graft/session/tables/catalog_change.h"

#include <utility>

#include "graft/session/warehouse/definitions.h"

namespace graft::statements {

bool is_durable(const Job& job, const TableKey& key) {
  return job.session().warehouse && !key.is_temporary();
}

CatalogChange::CatalogChange(const Job& job, Space space)
    : job_(job), tables_(job.session().tables), lock_(tables_.lock_for_change()) {
  const auto& warehouse = job.session().warehouse;
  if (warehouse && space == Space::schema) durable_.emplace(*warehouse, workers_in(job.context()));
}

CatalogChange::CatalogChange(const Job& job, const TableName& name)
    : CatalogChange(job, Space::temporary) {
  const auto found = tables_.find(name);
  if (job.session().warehouse && !(found && found->key.is_temporary())) {
    durable_.emplace(*job.session().warehouse, workers_in(job.context()));
  }
}

void CatalogChange::put(const TableKey& key, StoredTable table) {
  if (durable_) {
    durable_->put(key, table.is_view(), saved_text(job_, table));
    // It is read back, so that this process sees just what a later one will.
    table = StoredTable::in_warehouse(table.is_view());
  }
  tables_.put(key, std::move(table));
}

void CatalogChange::put_rows(const TableKey& key, StoredTable table) {
  tables_.put(key, std::move(table));
}

void CatalogChange::rename(const TableKey& key, const TableKey& renamed) {
  const auto table = tables_.at(key);
  if (durable_) durable_->rename(key, renamed);
  tables_.put(renamed, durable_ ? StoredTable::in_warehouse(table->is_view()) : *table);
  tables_.erase(key);
}

void CatalogChange::drop(const TableKey& key) {
  if (durable_) durable_->drop(key);
  tables_.erase(key);
}

void CatalogChange::add_database(const std::string& name, const std::string& comment) {
  if (durable_) durable_->add_database(name, comment);
  tables_.add_database(name, comment);
}

void CatalogChange::drop_database(const std::string& name) {
  if (durable_) durable_->drop_database(name);
  for (const auto& [key, table] : tables_.all()) {
    if (key.database == name) tables_.erase(key);
  }
  tables_.erase_database(name);
}

}  // namespace graft::statements
