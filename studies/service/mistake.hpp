// Tells from the traffic of a finding what the service did wrong, and at which call.
#pragma once

#include "live/executor/case_summary.hpp"
#include "live/service/service_file.hpp"

namespace idemsim::studies {

struct Mistake {
  enum class Kind : std::uint8_t {
    no_idempotency_key,
    changing_idempotency_key,
    /// The same key came again after the provider had forgotten it.
    expired_idempotency_key,
    repeated_write,
    /// A record or a mail.
    repeated_message,
    /// With acks=0.
    unacknowledged_send,
    unawaited_send,
    commit_before_the_work,
    marker_before_the_work,
    /// The order was tried several times, and then given up.
    skipping_error_handler,
    /// No second attempt was seen.
    swallowed_failure,
    no_timeout,
    endless_retry,
    /// A malformed record holds up its partition.
    unreadable_record,
  };

  Kind kind{};
  /// The call that did the harm, among the case's points. Null if no call shows it.
  const live::SeenPoint* call = nullptr;
  /// The effect that was repeated or is missing, if the harm is about one.
  const live::Effect* effect = nullptr;
  /// Set only for a failure that is skipped or swallowed.
  bool uses_kafka_transactions = false;
};

/// Returns nothing if the traffic fits none of the kinds.
std::optional<Mistake> mistake_in(const live::PlayedCase& played, const live::Harm& harm,
                                  PaymentId order, const live::ServiceFile& service);

}  // namespace idemsim::studies
