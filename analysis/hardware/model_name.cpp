#include "analysis/hardware/model_name.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <sstream>

#include "common/names.hpp"

namespace flopworth::analysis {
namespace {

using namespace std::string_view_literals;

constexpr std::array ignored_words{"nvidia"sv,   "amd"sv,  "intel"sv,     "geforce"sv,    "tesla"sv,
                                   "instinct"sv, "r"sv,    "tm"sv,        "cpu"sv,        "gpu"sv,
                                   "tensor"sv,   "core"sv, "processor"sv, "accelerator"sv};
constexpr std::array ignored_units{"core"sv, "cores"sv, "ghz"sv};
constexpr std::array form_factors{"nvl"sv, "sxm"sv, "pcie"sv};  // an NVL card is on PCIe as well

// Each marks a distinct product, and a driver's name always includes it.
constexpr std::array variant_words{"laptop"sv, "mobile"sv, "ti"sv,  "super"sv, "d"sv,   "pro"sv,
                                   "sff"sv,    "xt"sv,     "xtx"sv, "gre"sv,   "maxq"sv};
// A quote may leave these out, but a driver's name has the one that applies.
constexpr std::array rtx_generations{"ada"sv, "blackwell"sv};
constexpr std::array rtx_editions{"server"sv, "workstation"sv};

// The suffix after a word's leading number: "gb" for "80gb". "?" if there is no leading number.
std::string_view get_unit_suffix(std::string_view word) {
  const std::size_t end = std::min(word.find_first_not_of("0123456789."), word.size());
  return end > 0 ? word.substr(end) : "?";
}

bool is_memory_size(std::string_view word) { return get_unit_suffix(word) == "gb"; }

// The first of `prefixes` that a word starts with, or "".
std::string_view find_prefix(const std::vector<std::string>& words, const auto& prefixes) {
  const auto* found = std::ranges::find_if(prefixes, [&](std::string_view prefix) {
    return std::ranges::any_of(words, [&](auto& word) { return word.starts_with(prefix); });
  });
  return found != prefixes.end() ? *found : "";
}

// The "v4" of a Xeon E5-2680 v4, or "".
std::string_view find_version(const std::vector<std::string>& words) {
  const auto version = std::ranges::find_if(words, [](const std::string& word) {
    return word.size() == 2 && word[0] == 'v' && word[1] >= '2' && word[1] <= '6';
  });
  return version == words.end() ? std::string_view() : *version;
}

std::string_view find_memory_size(const std::vector<std::string>& words) {
  const auto size = std::ranges::find_if(words, is_memory_size);
  return size == words.end() ? std::string_view() : *size;
}

bool are_conflicting(std::string_view a, std::string_view b) {
  return !a.empty() && !b.empty() && a != b;
}

// Whether consecutive whole words concatenate to `expected`, so that L4 does not match L40S.
bool contains_word_sequence(const std::vector<std::string>& words, std::string_view expected) {
  for (auto first = words.begin(); first != words.end(); ++first) {
    std::string concatenated;
    for (auto word = first; word != words.end() && concatenated.size() < expected.size(); ++word) {
      concatenated += *word;
    }
    if (concatenated == expected) {
      return true;
    }
  }
  return false;
}

}  // namespace

ModelName::ModelName(std::string_view text) {
  std::string normalized = to_lower_case(text);
  std::ranges::replace_if(
      normalized, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '.'; },
      ' ');
  std::istringstream stream(normalized);
  for (std::string word; stream >> word;) {
    const bool follows_number = !words_.empty() && get_unit_suffix(words_.back()).empty();
    const std::size_t digit_count =
        word.size() - std::min(word.size(), get_unit_suffix(word).size());
    if (word == "gib" || get_unit_suffix(word) == "gib" ||
        (get_unit_suffix(word) == "g" && digit_count <= 3)) {
      word = word.substr(0, word.find('g')) + "gb";  // four digits and a G are a CPU's number
    }
    if ((follows_number && (word == "gb" || std::ranges::contains(ignored_units, word))) ||
        (word == "q" && !words_.empty() && words_.back() == "max")) {
      words_.back() += word;
    } else {
      words_.push_back(word);
    }
  }
  std::erase_if(words_, [](const std::string& word) {
    return std::ranges::contains(ignored_words, word) ||
           std::ranges::contains(ignored_units, get_unit_suffix(word));
  });
  for (const std::string& word : words_) {
    key_ += word;
  }
}

std::vector<std::string> ModelName::get_model_words() const {
  const auto is_model = [](const std::string& word) {
    return word.find_first_of("0123456789") != std::string::npos && !is_memory_size(word) &&
           (word.size() > 2 || get_unit_suffix(word) == "?");  // not the 6 of "Xeon 6 6980P"
  };
  auto first = std::ranges::find_if(words_, is_model);
  // Nor the series in "E5-2680" or "i9-13900K".
  if (words_.end() - first > 1 && first->size() == 2 &&
      first[1].find_first_not_of("0123456789") >= 4 && first[1].size() >= 4) {
    ++first;
  }
  return {first, words_.end()};
}

bool ModelName::is_compatible_with(const ModelName& reported) const {
  const std::vector<std::string> model = get_model_words();
  const std::vector<std::string>& other = reported.words_;
  const auto is_in_one_only = [&](std::string_view word) {
    return std::ranges::contains(words_, word) != std::ranges::contains(other, word);
  };
  const auto is_missing_in_reported = [&](const auto& choices) {
    const std::string_view choice = find_prefix(words_, choices);
    return !choice.empty() && !std::ranges::contains(other, choice);
  };
  // A driver's name always includes NVL, but may omit SXM, as in "NVIDIA H200".
  const std::string_view form_factor = find_prefix(words_, form_factors);
  const std::string_view other_form_factor = find_prefix(other, form_factors);
  return (model.empty() || contains_word_sequence(other, model.front())) &&
         !are_conflicting(form_factor, other_form_factor) &&
         (form_factor != "nvl" || other_form_factor == "nvl") &&
         !are_conflicting(find_memory_size(words_), find_memory_size(other)) &&
         !are_conflicting(find_version(words_), find_version(other)) &&
         std::ranges::none_of(variant_words, is_in_one_only) &&
         !(key_.contains("rtx") &&
           (is_missing_in_reported(rtx_generations) || is_missing_in_reported(rtx_editions)));
}

bool is_packaging_word(std::string_view word) {
  constexpr std::array words{"ecc"sv, "passive"sv, "card"sv, "module"sv, "graphics"sv,
                             "x16"sv, "gen4"sv,    "gen5"sv, "hgx"sv,    "with"sv};
  return std::ranges::contains(words, word) || word.starts_with("hbm") ||
         word.starts_with("gddr") || get_unit_suffix(word) == "w";
}

}  // namespace flopworth::analysis
