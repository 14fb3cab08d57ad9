// Caches reproducible data (tuning results, FFT plans) under ~/.cache/flopworth.
#pragma once

#include <string>
#include <string_view>

namespace flopworth {

// Neither throws: an unreadable entry is "", and a failed write returns false.
std::string read_cache(std::string_view key);
bool write_cache(std::string_view key, std::string_view text);

// PoCL cannot compile without a cache. If the user's is read-only, full or absent, this sets
// XDG_CACHE_HOME to a private temporary directory. Call it before any thread starts.
void ensure_writable_cache();

}  // namespace flopworth
