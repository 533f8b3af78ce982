// Maps the transaction-id-prefix of Spring Boot or of Spring Cloud Stream's binder.
#pragma once

#include <span>
#include <string_view>

#include "harness/config/import/property_mapper.hpp"

namespace idemsim::harness::config {

/// With a prefix under `key`, the listener runs in Kafka transactions, and this returns true.
/// `producer_maps` hold the producer's Kafka properties, from the lowest priority up.
bool map_transactions(PropertyMapper& mapper, std::string_view key,
                      std::span<const std::string_view> producer_maps);

}  // namespace idemsim::harness::config
