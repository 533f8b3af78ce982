#include "live/traffic/decoding.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <memory>

#define ZLIB_CONST
#include <lz4frame.h>
#include <snappy-c.h>
#include <zlib.h>
#include <zstd.h>

#include "live/wire/fields.hpp"

namespace idemsim::live {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t most_decompressed_bytes = std::size_t{64} << 20U;

// What one call of a streaming decompressor has done.
struct Progress {
  std::size_t read = 0;
  std::size_t written = 0;
  bool has_failed = false;
  bool has_ended = false;
};
using OutputChunk = std::array<char, 16'384>;

template <class Decompress>
std::optional<std::string> read_stream(std::string_view bytes, Decompress decompress) {
  std::string all;
  OutputChunk chunk{};
  while (all.size() <= most_decompressed_bytes) {
    const Progress progress = decompress(bytes, chunk);
    if (progress.has_failed) break;
    bytes.remove_prefix(progress.read);
    all.append(chunk.data(), progress.written);
    if (progress.has_ended) return all;
    if (progress.read == 0 && progress.written == 0) break;
  }
  return std::nullopt;
}

std::optional<std::string> from_gzip(std::string_view bytes) {
  constexpr int either_header = 32;
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + either_header) != Z_OK) return std::nullopt;
  const std::unique_ptr<z_stream, int (*)(z_stream*)> owner(&stream, inflateEnd);
  return read_stream(bytes, [&stream](std::string_view in, OutputChunk& out) {
    stream.next_in = reinterpret_cast<const Bytef*>(in.data());
    stream.avail_in = static_cast<uInt>(in.size());
    stream.next_out = reinterpret_cast<Bytef*>(out.data());
    stream.avail_out = static_cast<uInt>(out.size());
    const int status = inflate(&stream, Z_NO_FLUSH);
    return Progress{.read = in.size() - stream.avail_in,
                    .written = out.size() - stream.avail_out,
                    .has_failed = status != Z_OK && status != Z_STREAM_END,
                    .has_ended = status == Z_STREAM_END};
  });
}

std::optional<std::string> from_lz4(std::string_view bytes) {
  LZ4F_dctx* context = nullptr;
  if (LZ4F_isError(LZ4F_createDecompressionContext(&context, LZ4F_VERSION)) != 0)
    return std::nullopt;
  const std::unique_ptr<LZ4F_dctx, LZ4F_errorCode_t (*)(LZ4F_dctx*)> owner(
      context, LZ4F_freeDecompressionContext);
  return read_stream(bytes, [context](std::string_view in, OutputChunk& out) {
    Progress progress{.read = in.size(), .written = out.size()};
    const std::size_t wanted =
        LZ4F_decompress(context, out.data(), &progress.written, in.data(), &progress.read, nullptr);
    progress.has_failed = LZ4F_isError(wanted) != 0;
    progress.has_ended = wanted == 0;
    return progress;
  });
}

std::optional<std::string> from_zstd(std::string_view bytes) {
  const std::unique_ptr<ZSTD_DCtx, std::size_t (*)(ZSTD_DCtx*)> context(ZSTD_createDCtx(),
                                                                        ZSTD_freeDCtx);
  return read_stream(bytes, [&context](std::string_view in, OutputChunk& out) {
    ZSTD_inBuffer input{in.data(), in.size(), 0};
    ZSTD_outBuffer output{out.data(), out.size(), 0};
    const std::size_t wanted = ZSTD_decompressStream(context.get(), &output, &input);
    return Progress{.read = input.pos,
                    .written = output.pos,
                    .has_failed = ZSTD_isError(wanted) != 0,
                    .has_ended = wanted == 0 && input.pos == input.size};
  });
}

bool append_snappy_block(std::string_view block, std::string& all) {
  const std::size_t start = all.size();
  std::size_t size = 0;
  if (snappy_uncompressed_length(block.data(), block.size(), &size) != SNAPPY_OK ||
      start + size > most_decompressed_bytes)
    return false;
  all.resize(start + size);
  return snappy_uncompress(block.data(), block.size(), all.data() + start, &size) == SNAPPY_OK;
}

// librdkafka writes one block. The Java client writes snappy-java's header, and then blocks that
// each begin with their size.
std::optional<std::string> from_snappy(std::string_view bytes) {
  constexpr std::size_t header_size = 16;
  std::string all;
  if (!bytes.starts_with("\x82SNAPPY\0"sv) || bytes.size() < header_size)
    return append_snappy_block(bytes, all) ? std::optional(all) : std::nullopt;
  for (Reader in(bytes.substr(header_size)); in.left() >= 4;) {
    const std::size_t size = in.number<std::uint32_t>();
    if (size > in.left() || !append_snappy_block(in.take(size), all)) return std::nullopt;
  }
  return all;
}

// Replaces each `prefix` and the two hexadecimal digits after it with that byte.
std::string without_escapes(std::string_view text, std::string_view prefix) {
  std::string plain;
  for (std::size_t at = text.find(prefix); at != text.npos; at = text.find(prefix)) {
    plain += text.substr(0, at);
    text.remove_prefix(at + prefix.size());
    unsigned char byte = 0;
    const std::string digits(text.substr(0, 2));
    const char* end = digits.data() + digits.size();
    const bool is_an_escape =
        digits.size() == 2 && std::from_chars(digits.data(), end, byte, 16).ptr == end;
    plain += is_an_escape ? std::string(1, static_cast<char>(byte)) : std::string(prefix);
    if (is_an_escape) text.remove_prefix(2);
  }
  return plain.append(text);
}

// JSON writes "No. 7" with the numero sign as \u21167, and the digits of the escape then run into
// the id. No id has a letter beyond ASCII, so a question mark can stand for each.
std::string without_json_escapes(std::string_view text) {
  constexpr std::size_t escape_size = 6;
  const std::string ascii = without_escapes(text, "\\u00");
  std::string plain;
  std::size_t from = 0;
  for (std::size_t at = ascii.find("\\u"); at != ascii.npos; at = ascii.find("\\u", from)) {
    plain += ascii.substr(from, at - from) + '?';
    from = std::min(at + escape_size, ascii.size());
  }
  return plain + ascii.substr(from);
}

std::optional<Compression> compression_of(std::string_view bytes) {
  if (bytes.starts_with("\x28\xb5\x2f\xfd")) return Compression::zstd;
  // NOLINTNEXTLINE(modernize-raw-string-literal): these are bytes, and not text.
  for (const char* header : {"\x1f\x8b", "\x78\x01", "\x78\x5e", "\x78\x9c", "\x78\xda"}) {
    if (bytes.starts_with(header)) return Compression::gzip;
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> decompressed(Compression codec, std::string_view bytes) {
  switch (codec) {
    case Compression::none:
      return std::string(bytes);
    case Compression::gzip:
      return from_gzip(bytes);
    case Compression::snappy:
      return from_snappy(bytes);
    case Compression::lz4:
      return from_lz4(bytes);
    case Compression::zstd:
      return from_zstd(bytes);
  }
  return std::nullopt;
}

std::vector<std::string> readings_of(std::string_view bytes) {
  std::vector readings{std::string(bytes)};
  const auto add = [&readings](std::optional<std::string> reading) {
    if (reading && *reading != readings.back()) readings.push_back(std::move(*reading));
  };
  if (const auto codec = compression_of(bytes)) add(decompressed(*codec, bytes));
  add(without_escapes(readings.back(), "%"));
  add(without_json_escapes(readings.back()));
  return readings;
}

std::map<std::string, std::string> form_fields(std::string_view body) {
  std::map<std::string, std::string> fields;
  while (!body.empty()) {
    std::string field(body.substr(0, body.find('&')));
    body.remove_prefix(std::min(field.size() + 1, body.size()));
    std::ranges::replace(field, '+', ' ');
    const std::size_t equals = field.find('=');
    if (equals != field.npos)
      fields[without_escapes(field.substr(0, equals), "%")] =
          without_escapes(field.substr(equals + 1), "%");
  }
  return fields;
}

}  // namespace idemsim::live
