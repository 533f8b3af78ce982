#include "live/wire/kafka_records.hpp"

#include <algorithm>

#include "live/traffic/decoding.hpp"
#include "live/wire/fields.hpp"

namespace idemsim::live {
namespace {

std::int64_t read_zigzag(Reader& in) {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const auto byte = in.number<std::uint8_t>();
    value |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) break;
  }
  return static_cast<std::int64_t>((value >> 1U) ^ (0 - (value & 1U)));
}

// Null counts as empty.
std::string_view read_sized(Reader& in) {
  return in.take(std::max<std::int64_t>(read_zigzag(in), 0));
}

RecordInBatch read_record(Reader in, std::uint64_t first_offset) {
  in.take(1);       // The attributes.
  read_zigzag(in);  // The timestamp.
  RecordInBatch record{static_cast<std::int64_t>(first_offset + read_zigzag(in))};
  record.fields.emplace_back(read_sized(in));
  record.fields.emplace_back(read_sized(in));
  for (std::int64_t headers = read_zigzag(in); headers > 0; --headers) {
    read_sized(in);  // The name.
    record.fields.emplace_back(read_sized(in));
  }
  return record;
}

}  // namespace

std::vector<RecordInBatch> records_in_batches(std::string_view batches) {
  constexpr unsigned codec_bits = 0x07;
  constexpr unsigned control_bit = 0x20;
  constexpr std::int8_t current_format = 2;
  std::vector<RecordInBatch> records;
  for (Reader in(batches); in.left() >= 12;) {
    const auto first_offset = in.number<std::uint64_t>();
    const auto size = in.number<std::uint32_t>();
    if (size > in.left()) break;
    Reader batch(in.take(size));
    batch.take(4);  // The leader epoch.
    // Kafka 4 refuses the older formats.
    if (batch.number<std::int8_t>() != current_format) continue;
    batch.take(4);  // The CRC.
    const unsigned attributes = batch.number<std::uint16_t>();
    if ((attributes & control_bit) != 0) continue;
    batch.take(38);  // The last offset, two timestamps, the producer and the number of records.
    const std::optional<std::string> bytes =
        decompressed(static_cast<Compression>(attributes & codec_bits), batch.take(batch.left()));
    if (!bytes) throw InputError("the service sent a record batch that cannot be decompressed");
    for (Reader each(*bytes); each.left() > 0;)
      records.push_back(read_record(Reader(read_sized(each)), first_offset));
  }
  return records;
}

}  // namespace idemsim::live
