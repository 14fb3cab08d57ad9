#include "tests/support/schema_check.hpp"

#include <nlohmann/json.hpp>

namespace valijson::adapters {
class NlohmannJsonArray;
class NlohmannJsonObject;
}  // namespace valijson::adapters

// GCC 16's std::optional asks whether these convert to or from JSON, before their iterators are
// defined. They do not.
template <>
struct nlohmann::adl_serializer<valijson::adapters::NlohmannJsonArray> {};
template <>
struct nlohmann::adl_serializer<valijson::adapters::NlohmannJsonObject> {};

#include <valijson/adapters/nlohmann_json_adapter.hpp>
#include <valijson/schema.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include "common/files.hpp"

namespace flopworth {

std::string find_schema_errors(const std::string& text) {
  using Adapter = valijson::adapters::NlohmannJsonAdapter;
  const auto definition = nlohmann::json::parse(read_file(FLOPWORTH_SCHEMA_FILE, 1 << 20));
  valijson::Schema schema;
  valijson::SchemaParser(valijson::SchemaParser::kDraft7)
      .populateSchema(Adapter(definition), schema);

  const auto document = nlohmann::json::parse(text, nullptr, false);
  if (document.is_discarded()) {
    return "not JSON\n";
  }
  valijson::ValidationResults violations;
  if (valijson::Validator().validate(schema, Adapter(document), &violations)) {
    return {};
  }
  std::string lines = "not a valid results file\n";
  for (const auto& violation : violations) {
    for (const std::string& step : violation.context) {
      lines += step;
    }
    lines += ": " + violation.description + "\n";
  }
  return lines;
}

}  // namespace flopworth
