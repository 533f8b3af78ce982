package payments;

import java.util.List;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.listener.BatchListenerFailedException;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.kafka.support.converter.ConversionException;
import org.springframework.stereotype.Component;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.json.JsonMapper;

/** Handles the records of a poll in turn, and stops at the first that fails. */
@Component
@ConditionalOnProperty(name = "idemsim.client.listener", havingValue = "batch")
class BatchListener {
  /** With this strategy, the listener tells the error handler which record has failed. */
  static final String FAIL_AT = "batch-fail-at";

  private final PaymentHandler handler;
  private final boolean namesTheRecord;

  BatchListener(Options options, PaymentHandler handler) {
    this.handler = handler;
    namesTheRecord = options.is("strategy", FAIL_AT);
  }

  @KafkaListener(topics = "${idemsim.topic}", autoStartup = "#{!" + PaymentListener.MANUAL + "}")
  void on(List<ConsumerRecord<String, String>> records) throws InterruptedException {
    for (int index = 0; index < records.size(); index++) {
      try {
        handler.on(parse(records.get(index).value()));
      } catch (RuntimeException e) {
        throw namesTheRecord ? new BatchListenerFailedException("a payment failed", e, index) : e;
      }
    }
  }

  @KafkaListener(topics = "${idemsim.topic}", autoStartup = "#{" + PaymentListener.MANUAL + "}")
  void onManual(List<ConsumerRecord<String, String>> records, Acknowledgment acknowledgment)
      throws InterruptedException {
    on(records);
    acknowledgment.acknowledge();
  }

  // Spring does not retry after a ConversionException.
  private static Payment parse(String value) {
    try {
      return JsonMapper.shared().readValue(value, Payment.class);
    } catch (JacksonException e) {
      throw new ConversionException("the record is not a payment", e);
    }
  }
}
