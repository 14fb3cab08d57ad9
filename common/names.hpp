// Matches user-supplied names against the valid ones, and recognizes the names of GPU partitions.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace flopworth {

std::string to_lower_case(std::string_view text);

// Returns the entry of `choices` with the least edit distance to `input`, or "" if none is close.
std::string find_nearest_name(std::string_view input, std::span<const std::string> choices);

// Returns the entry of `choices` that equals `input`, ignoring case. If there is none, throws
// BadInput with "unknown <category> ...", the nearest name and the choices.
std::string resolve_name(std::string_view category, std::string_view input,
                         std::span<const std::string> choices);

// Whether `name` denotes a GPU partition: a MIG instance ("A100-SXM4-40GB MIG 1g.5gb"), a vGPU
// ("GRID A100-4C", "A100-1-5CME", "V710 MxGPU") or an AMD compute partition ("MI300X CPX"). "MI300X
// VF" is not one: unless it also has a partition mode, that virtual function is a whole GPU.
bool is_partition_name(std::string_view name);

}  // namespace flopworth
