// Normalizes the name of a CPU or GPU, as a buyer types it or a driver reports it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace flopworth::analysis {

class ModelName {
 public:
  explicit ModelName(std::string_view text);

  // In lower case, without words that identify no part: the vendor, "GPU", a clock, a core count.
  const std::vector<std::string>& get_words() const { return words_; }

  // The concatenated words, so that "RTX4090" and "rtx 4090" have one key.
  const std::string& get_key() const { return key_; }

  // The words from the model's number on: {"h100", "pcie"}, {"9654"}. Empty without a number.
  std::vector<std::string> get_model_words() const;

  // Whether `reported` has this model number and no conflicting form factor, memory size or
  // variant.
  bool is_compatible_with(const ModelName& reported) const;

 private:
  std::vector<std::string> words_;
  std::string key_;
};

// Whether `word` does not distinguish the parts of a model: "HBM3", "350W", "passive".
bool is_packaging_word(std::string_view word);

}  // namespace flopworth::analysis
