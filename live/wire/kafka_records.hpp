// The records in Kafka's record batches, under any compression.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace idemsim::live {

struct RecordInBatch {
  /// In a Produce request, this counts from the start of the batch.
  std::int64_t offset = 0;
  /// The key, the value, and the value of each header.
  std::vector<std::string> fields;
};

/// Leaves out the markers of transactions, and a last batch that the broker has cut short. Throws
/// an InputError for a batch that is damaged.
std::vector<RecordInBatch> records_in_batches(std::string_view batches);

}  // namespace idemsim::live
