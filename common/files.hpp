// Reads and writes whole files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace flopworth {

// Throws BadInput, naming the file, if it cannot be read or is larger than `max_bytes`.
std::string read_file(const std::filesystem::path& path, std::uint64_t max_bytes);

// Returns the contents of an optional file (under /sys, or in a cache), or "" if it is unreadable.
std::string read_if_present(const std::filesystem::path& path);

// Returns the first line of an optional file, without its newline, or "".
std::string read_first_line(const std::filesystem::path& path);

// Whether `path` cannot be replaced atomically: "-" for standard output, a pipe or a terminal.
bool is_stream(const std::filesystem::path& path);

// Throws BadInput if write_file(path) would fail. Leaves the file unchanged.
void require_writable(const std::filesystem::path& path);

// Replaces a file atomically, so that a failure preserves the old contents, or writes to a stream.
// Throws std::system_error.
void write_file(const std::filesystem::path& path, std::string_view text);

std::filesystem::path get_temporary_directory();

}  // namespace flopworth
