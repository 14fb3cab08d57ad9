// Converts optional values to JSON, with null for an absent one.
#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "results/results_json.hpp"

namespace flopworth::results {

// `projection` applied to `value`, or null if `value` is absent.
template <class Value, class Projection = std::identity>
Json to_json_or_null(const std::optional<Value>& value, Projection projection = {}) {
  return value ? Json(std::invoke(projection, *value)) : Json();
}

inline Json to_json_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

}  // namespace flopworth::results
