// The fields of a binary message. Kafka's and PostgreSQL's numbers are big-endian, and MySQL's and
// MongoDB's little-endian.
#pragma once

#include <cstdint>
#include <string>

#include <boost/endian/conversion.hpp>

#include "base/input_error.hpp"

namespace idemsim::live {

class Reader {
 public:
  explicit Reader(std::string_view bytes) : rest_(bytes) {}

  std::string_view take(std::size_t size) {
    if (size > rest_.size())
      throw InputError(
          "the proxy could not parse a message between the service and a server. Check that each "
          "of its clients has the address of its own kind of server");
    const std::string_view taken = rest_.substr(0, size);
    rest_.remove_prefix(size);
    return taken;
  }
  template <class Integer>
  Integer number() {
    const auto* bytes = reinterpret_cast<const unsigned char*>(take(sizeof(Integer)).data());
    return boost::endian::endian_load<Integer, sizeof(Integer), boost::endian::order::big>(bytes);
  }
  template <class Integer, std::size_t size = sizeof(Integer)>
  Integer little_endian() {
    const auto* bytes = reinterpret_cast<const unsigned char*>(take(size).data());
    return boost::endian::endian_load<Integer, size, boost::endian::order::little>(bytes);
  }
  std::string_view c_string() {
    const std::string_view text = take(rest_.find('\0'));
    take(1);
    return text;
  }
  std::size_t left() const { return rest_.size(); }

 private:
  std::string_view rest_;
};

template <class Integer>
std::string bytes_of(Integer number) {
  boost::endian::native_to_big_inplace(number);
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

template <class Integer>
std::string little_endian_bytes_of(Integer number) {
  boost::endian::native_to_little_inplace(number);
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

/// Seven bits to a byte and the lowest first, as Kafka, Avro and Protobuf write a number.
inline std::string varint_of(std::uint64_t number) {
  std::string bytes;
  for (; number >= 0x80; number >>= 7U) bytes += static_cast<char>((number & 0x7fU) | 0x80U);
  return bytes + static_cast<char>(number);
}

}  // namespace idemsim::live
