package payments;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import org.springframework.kafka.listener.adapter.ConsumerRecordMetadata;

/** Only the record listener fills in the position, such as payment-events-0@7. */
record Payment(
    @JsonProperty("payment_id") String paymentId,
    @JsonProperty("order_id") String orderId,
    @JsonProperty("event_id") String eventId,
    long amount,
    @JsonIgnore String position) {

  Payment readFrom(ConsumerRecordMetadata source) {
    String where = source.topic() + "-" + source.partition() + "@" + source.offset();
    return new Payment(paymentId, orderId, eventId, amount, where);
  }
}
