package payments;

import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.listener.adapter.ConsumerRecordMetadata;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.stereotype.Component;

/**
 * The record listener. The listeners of its retry topics get groups of their own only because the
 * annotation names the group.
 */
@Component
@ConditionalOnExpression(
    "'${idemsim.client.listener}' == 'record' && !${spring.kafka.listener.async-acks:false}")
class PaymentListener {
  static final String MANUAL = "'${spring.kafka.listener.ack-mode:}'.startsWith('manual')";

  private final PaymentHandler handler;

  PaymentListener(PaymentHandler handler) {
    this.handler = handler;
  }

  @KafkaListener(
      topics = "${idemsim.topic}",
      groupId = "${idemsim.group}",
      autoStartup = "#{!" + MANUAL + "}")
  void on(Payment payment, ConsumerRecordMetadata source) throws InterruptedException {
    handler.on(payment.readFrom(source));
  }

  @KafkaListener(
      topics = "${idemsim.topic}",
      groupId = "${idemsim.group}",
      autoStartup = "#{" + MANUAL + "}")
  void onManual(Payment payment, ConsumerRecordMetadata source, Acknowledgment acknowledgment)
      throws InterruptedException {
    handler.on(payment.readFrom(source));
    acknowledgment.acknowledge();
  }
}
