// libFuzzer's entry point, for the reader that FUZZED_READER names.
#include <cstdint>
#include <nlohmann/json.hpp>
#include <random>

#include "tests/fuzz/readers.hpp"
#include "tests/support/temporary_directory.hpp"

namespace {

using flopworth::results::Json;

struct JsonSlot {
  Json* parent;
  std::string key;  // empty in an array
  Json* value;
};

void collect_slots(Json& parent, std::vector<JsonSlot>& slots) {
  for (auto child = parent.begin(); parent.is_structured() && child != parent.end(); ++child) {
    slots.push_back({&parent, parent.is_object() ? child.key() : "", &*child});
    collect_slots(*child, slots);
  }
}

// A structure-aware mutation, since byte mutations rarely produce valid JSON.
void mutate_value(Json& root, std::minstd_rand& random) {
  static const Json edge_values =
      Json::parse(R"([0, 1, 2, 3, -1, 0.5, 1e-320, 1e-300, 1e300, 1.7e308, 4294967295,
    18446744073709551615, null, true, "", [], {}, "<\u001b", "us", "GB/s", "GFLOP/s", "imported", "error"])");
  std::vector<JsonSlot> slots;
  collect_slots(root, slots);
  if (slots.empty()) {
    return;
  }
  const JsonSlot& slot = slots[random() % slots.size()];
  const JsonSlot& other = slots[random() % slots.size()];
  const Json copy = *other.value;
  const auto choice = random() % 5;
  if (choice == 0 && slot.parent->is_object()) {
    slot.parent->erase(slot.key);
  } else if (choice == 0) {
    slot.parent->push_back(Json(*slot.value));
  } else if (choice == 1 && slot.parent->is_object()) {
    (*slot.parent)[other.key] = copy;
  } else {
    *slot.value = choice == 2 ? copy : edge_values[random() % edge_values.size()];
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* bytes, std::size_t size,
                                        std::size_t max_size);

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t* bytes, std::size_t size,
                                               std::size_t max_size, unsigned seed) {
  std::minstd_rand random(seed);
  Json root = Json::parse(bytes, bytes + size, nullptr, false);
  if (root.is_structured() && random() % 4 != 0) {
    mutate_value(root, random);
    if (const std::string text = root.dump(); text.size() <= max_size) {
      return std::ranges::copy(text, bytes).out - bytes;
    }
  }
  return LLVMFuzzerMutate(bytes, size, max_size);
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  static const flopworth::TemporaryDirectory directory;
  flopworth::exercise_reader(std::getenv("FUZZED_READER"),
                             directory.write_file("input", std::string(bytes, bytes + size)));
  return 0;
}
// NOLINTEND(readability-identifier-naming)
