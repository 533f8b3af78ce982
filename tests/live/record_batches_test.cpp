// The records of a batch are read under each of Kafka's codecs.
#include "tests/live/record_batches.hpp"

#include <gmock/gmock.h>
#include <lz4frame.h>
#include <snappy-c.h>
#include <zlib.h>
#include <zstd.h>

#include "live/wire/kafka_records.hpp"

namespace idemsim::test::record_batches_test {
namespace {

using namespace std::string_literals;
using live::Compression;
using testing::ElementsAre;

constexpr std::size_t room = 1U << 20U;

std::string with_zlib(const std::string& bytes) {
  std::string out(room, '\0');
  uLongf size = room;
  compress(reinterpret_cast<Bytef*>(out.data()), &size,
           reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  return out.substr(0, size);
}

std::string with_snappy(const std::string& bytes) {
  std::string out(room, '\0');
  std::size_t size = room;
  snappy_compress(bytes.data(), bytes.size(), out.data(), &size);
  return out.substr(0, size);
}

std::string with_snappy_java(const std::string& bytes) {
  constexpr std::size_t block_size = 32'768;
  std::string out = "\x82SNAPPY\0\0\0\0\1\0\0\0\1"s;
  for (std::size_t at = 0; at < bytes.size(); at += block_size) {
    const std::string block = with_snappy(bytes.substr(at, block_size));
    out.append(live::bytes_of(static_cast<std::int32_t>(block.size()))).append(block);
  }
  return out;
}

std::string with_lz4(const std::string& bytes) {
  std::string out(room, '\0');
  return out.substr(0, LZ4F_compressFrame(out.data(), room, bytes.data(), bytes.size(), nullptr));
}

std::string with_zstd(const std::string& bytes) {
  std::string out(room, '\0');
  return out.substr(0, ZSTD_compress(out.data(), room, bytes.data(), bytes.size(), 3));
}

using Compress = std::string (*)(const std::string&);
constexpr auto codecs =
    std::to_array<std::pair<Compression, Compress>>({{Compression::gzip, with_zlib},
                                                     {Compression::snappy, with_snappy},
                                                     {Compression::snappy, with_snappy_java},
                                                     {Compression::lz4, with_lz4},
                                                     {Compression::zstd, with_zstd}});

TEST(RecordBatches, AreReadUnderEveryCodec) {
  const std::string long_value(100'000, 'x');
  for (const auto& [codec, pack] : codecs) {
    const auto records = live::records_in_batches(batch_of({long_value, "730000007"}, codec, pack));
    ASSERT_EQ(records.size(), 2U) << static_cast<int>(codec);
    EXPECT_TRUE(records[0].fields.at(1) == long_value);
    EXPECT_EQ(records[1].offset, 1);
    EXPECT_THAT(records[1].fields, ElementsAre("", "730000007"));
  }
}

TEST(RecordBatches, ThatAreCutShortInsideTheirCompressionAreRefused) {
  for (const auto& [codec, pack] : codecs) {
    const std::string whole = pack(std::string(1'000, 'x'));
    EXPECT_EQ(live::decompressed(codec, whole.substr(0, whole.size() - 3)), std::nullopt)
        << static_cast<int>(codec);
  }
}

TEST(Readings, IncludeABodyWithoutItsCompressionAndItsEscapes) {
  for (const Compress pack : {with_zlib, with_zstd})
    EXPECT_EQ(live::readings_of(pack("a=%237&b=100%")).back(), "a=#7&b=100%");
}

}  // namespace
}  // namespace idemsim::test::record_batches_test
