package payments;

import com.fasterxml.jackson.annotation.JsonProperty;

record Payment(
    @JsonProperty("payment_id") String paymentId,
    @JsonProperty("order_id") String orderId,
    @JsonProperty("event_id") String eventId,
    long amount) {}
