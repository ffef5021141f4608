#pragma once

#include <concepts>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include <absl/strings/string_view.h>
#include <absl/time/time.h>

#include "services/lib/base/big_endian.h"

namespace steadyhand::sql {

// The elements of a text[] and of a bytea[].
struct Texts : std::vector<std::string> {};
struct Byteas : std::vector<absl::string_view> {};

// A statement's parameter, in PostgreSQL's binary form. Its SQL type must be the one named here.
class Parameter {
 public:
  // NOLINTBEGIN(google-explicit-constructor): a statement takes a plain list of values.
  // text or bytea. Text that holds NUL makes the statement fail.
  Parameter(std::string bytes) : bytes_(std::move(bytes)) {}
  // bigint, or boolean for a bool.
  template <std::integral T>
  Parameter(T value)
      : bytes_(ToBigEndian(static_cast<uint64_t>(value), std::same_as<T, bool> ? 1 : 8)) {}
  // timestamptz, where the infinite times are 'infinity' and '-infinity'.
  Parameter(absl::Time time);
  // interval.
  Parameter(absl::Duration duration);
  // text[], bytea[], boolean[], bigint[] and timestamptz[].
  Parameter(const Texts& elements);
  Parameter(const Byteas& elements);
  Parameter(const std::vector<bool>& elements);
  Parameter(const std::vector<int64_t>& elements);
  Parameter(const std::vector<absl::Time>& elements);
  // NOLINTEND(google-explicit-constructor)

  const std::string& bytes() const { return bytes_; }

 private:
  void StartArray(int element_type, size_t size);
  void AddElement(absl::string_view element);

  std::string bytes_;
};

// A row of a result, by column name. NULL reads as empty, 0 or false.
class Row {
 public:
  void Set(std::string column, std::string value) { values_[std::move(column)] = std::move(value); }

  // text or bytea.
  const std::string& String(const std::string& column) const { return values_.at(column); }
  int64_t Int(const std::string& column) const;
  bool Bool(const std::string& column) const { return String(column) == "t"; }

 private:
  std::map<std::string, std::string> values_;
};

using Rows = std::vector<Row>;

}  // namespace steadyhand::sql
