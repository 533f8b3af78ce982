// Undoes the compression and the escapes that can hide an order's id.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace idemsim::live {

/// Numbered as in the attributes of a Kafka record batch.
enum class Compression : std::uint8_t { none, gzip, snappy, lz4, zstd };

/// Returns nothing if the bytes are damaged, or would take more than 64 MiB. `gzip` also reads the
/// format of zlib, which HTTP calls deflate.
std::optional<std::string> decompressed(Compression codec, std::string_view bytes);

/// The bytes as they are, and then as they read without a compression, without the escapes of a URL
/// or form, and without those of JSON, where that makes a difference.
std::vector<std::string> readings_of(std::string_view bytes);

/// The fields of a body of the type application/x-www-form-urlencoded.
std::map<std::string, std::string> form_fields(std::string_view body);

}  // namespace idemsim::live
