#include "common/names.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <format>
#include <numeric>
#include <utility>
#include <vector>

#include "common/errors.hpp"
#include "common/join.hpp"

namespace flopworth {
namespace {

std::size_t compute_edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::ranges::iota(row, 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replace = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replace, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

// A vGPU type ends in "-<framebuffer GB><series>", and a MIG-backed one may add an attribute. The
// grammar is that of pkg/types/vgpu_type.go in github.com/NVIDIA/vgpu-device-manager.
bool is_nvidia_vgpu_name(std::string_view lower_name) {
  constexpr std::array<std::string_view, 5> attributes{"", "me", "nome", "meall", "gfx"};
  const std::string_view profile = lower_name.substr(lower_name.rfind('-') + 1);
  const std::size_t digit_count = profile.find_first_not_of("0123456789");
  return lower_name.contains('-') && digit_count >= 1 && digit_count <= 3 &&
         std::string_view("abcq").contains(profile[digit_count]) &&
         std::ranges::contains(attributes, profile.substr(digit_count + 1));
}

}  // namespace

std::string to_lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(), [](unsigned char c) { return std::tolower(c); });
  return lower;
}

std::string find_nearest_name(std::string_view input, std::span<const std::string> choices) {
  const std::string lower_input = to_lower_case(input);
  std::string nearest;
  std::size_t min_distance = std::max<std::size_t>(2, lower_input.size() / 3) + 1;
  for (const std::string& name : choices) {
    const std::string candidate = to_lower_case(name);
    std::size_t distance = compute_edit_distance(lower_input, candidate);
    // A substring, such as "bandwidth", counts as two edits.
    if (lower_input.size() >= 3 && candidate.contains(lower_input)) {
      distance = std::min<std::size_t>(distance, 2);
    }
    if (distance < min_distance) {
      min_distance = distance;
      nearest = name;
    }
  }
  return nearest;
}

std::string resolve_name(std::string_view category, std::string_view input,
                         std::span<const std::string> choices) {
  const auto match = std::ranges::find(choices, to_lower_case(input), to_lower_case);
  if (match != choices.end()) {
    return *match;
  }
  const std::string nearest = find_nearest_name(input, choices);
  throw BadInput(std::format("unknown {} '{}'.{} Choices: {}", category, input,
                             nearest.empty() ? "" : std::format(" Did you mean '{}'?", nearest),
                             join(choices, ", ")));
}

bool is_partition_name(std::string_view name) {
  const std::string lower_name = to_lower_case(name);
  const std::string padded_name = " " + lower_name + " ";
  return is_nvidia_vgpu_name(lower_name) ||
         std::ranges::any_of(std::array{" mig ", " mxgpu ", " cpx ", " dpx ", " tpx ", " qpx "},
                             [&](const char* word) { return padded_name.contains(word); });
}

}  // namespace flopworth
