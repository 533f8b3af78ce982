// Writes record batches as a Kafka producer does.
#pragma once

#include <functional>
#include <vector>

#include "live/traffic/decoding.hpp"
#include "live/wire/fields.hpp"

namespace idemsim::test {

/// A batch of records with these values and no keys. `compress` must fit the `codec`.
inline std::string batch_of(
    const std::vector<std::string>& values, live::Compression codec = live::Compression::none,
    const std::function<std::string(const std::string&)>& compress = std::identity()) {
  const auto number = [](std::size_t value) { return live::varint_of(2 * value); };
  const std::string null = live::varint_of(1);
  std::string records;
  for (std::size_t offset = 0; offset < values.size(); ++offset) {
    std::string record(2, '\0');
    record.append(number(offset)).append(null).append(number(values[offset].size()));
    record.append(values[offset]).append(number(0));
    records.append(number(record.size())).append(record);
  }
  const std::string rest =
      std::string(4, '\0') + '\2' + std::string(4, '\0') +
      live::bytes_of(static_cast<std::int16_t>(codec)) + std::string(34, '\0') +
      live::bytes_of(static_cast<std::int32_t>(values.size())) + compress(records);
  return std::string(8, '\0') + live::bytes_of(static_cast<std::int32_t>(rest.size())) + rest;
}

}  // namespace idemsim::test
