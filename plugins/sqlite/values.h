#pragma once

// SQLite stores any value in any column, so each is checked against its column's type.

#include <sqlite3.h>

#include "graft/algebra/interfaces/database.h"

namespace graft::sqlite {

// What a column's declared type promises. False if it promises nothing.
DataType declared_type(std::string_view declaration);
// With or without a precision.
bool names_a_decimal(std::string_view declaration);
// And the way back. Empty if there is none.
std::string declaration_of(DataType type);
// Whether such a column turns text that looks like a number into one, of about 15 digits.
bool makes_numbers(std::string_view declaration);

// Both throw unless the field's type holds the value unchanged. The first gives the value's size.
size_t append_value(sqlite3_value* value, const Field& field, ColumnBuilder& column);
void check_value(sqlite3_value* value, const Field& field);

// Gives SQLite's status.
int bind(sqlite3_stmt* statement, int position, const Value& value);
// Throws if the column would not give the value back.
void check_storable(const Value& value, const Field& column, bool makes_numbers);

}  // namespace graft::sqlite
