package payments;

import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.kafka.config.ContainerCustomizer;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.ConcurrentMessageListenerContainer;
import org.springframework.kafka.listener.ConsumerRecordRecoverer;
import org.springframework.kafka.listener.DeadLetterPublishingRecoverer;
import org.springframework.kafka.listener.DefaultAfterRollbackProcessor;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.ErrorHandlingUtils;
import org.springframework.kafka.retrytopic.RetryTopicConfiguration;
import org.springframework.kafka.retrytopic.RetryTopicConfigurationBuilder;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;
import org.springframework.util.backoff.BackOff;
import org.springframework.util.backoff.ExponentialBackOff;
import org.springframework.util.backoff.FixedBackOff;

/** What happens after the listener has thrown: a retry in place, a rollback, or a retry topic. */
@Configuration(proxyBeanMethods = false)
class ErrorHandling {
  private static final String IN_TRANSACTIONS = "'${idemsim.transactional.id}' != ''";
  private static final String AFTER_ROLLBACK =
      IN_TRANSACTIONS + " && !${idemsim.client.error.handler.in.transaction:false}";
  private static final Logger LOG = LoggerFactory.getLogger(ErrorHandling.class);

  private final Options options;

  ErrorHandling(Options options, ObjectProvider<DataSource> database) {
    this.options = options;
    if (!options.get("transactional.id").isEmpty() && database.getIfAvailable() != null) {
      throw new IllegalArgumentException(
          "this consumer cannot use the database in a Kafka transaction");
    }
  }

  /** A transactional container calls this bean too, while the transaction is still open. */
  @Bean
  @ConditionalOnExpression("!(" + AFTER_ROLLBACK + ")")
  DefaultErrorHandler errorHandler(KafkaTemplate<?, ?> template) {
    var handler = new DefaultErrorHandler(recoverer(template), backOff());
    var untilRedisIsBack =
        new FixedBackOff(
            options.duration("strategy.retry.after").toMillis(), FixedBackOff.UNLIMITED_ATTEMPTS);
    handler.setBackOffFunction((record, error) -> isRedisDown(error) ? untilRedisIsBack : null);
    handler.setRetryListeners(
        (record, error, attempt) ->
            LOG.warn("Attempt {} at {} has failed: {}", attempt, record.key(), causeOf(error)));
    return handler;
  }

  /** Spring Boot gives the container a KafkaTransactionManager, for the transaction-id-prefix. */
  @Bean
  @ConditionalOnExpression(AFTER_ROLLBACK)
  DefaultAfterRollbackProcessor<Object, Object> afterRollback(KafkaTemplate<?, ?> template) {
    // A dead letter is sent after the rollback, and so outside any transaction.
    template.setAllowNonTransactional(true);
    return new DefaultAfterRollbackProcessor<>(recoverer(template), backOff());
  }

  @Bean
  ContainerCustomizer<Object, Object, ConcurrentMessageListenerContainer<Object, Object>> fence() {
    boolean stops = options.is("client.stop.when.fenced", "true");
    return container -> container.getContainerProperties().setStopContainerWhenFenced(stops);
  }

  @Bean
  @ConditionalOnProperty(name = "idemsim.client.retry", havingValue = "topics")
  RetryTopicConfiguration retryTopics(KafkaTemplate<?, ?> template) {
    var builder =
        RetryTopicConfigurationBuilder.newInstance()
            .maxAttempts(Integer.parseInt(options.get("client.max.attempts")))
            .customBackoff(backOff())
            .doNotAutoCreateRetryTopics()
            .autoStartDltHandler(false);
    return (sendsDeadLetters() ? builder : builder.doNotConfigureDlt()).create(template);
  }

  /** It resumes the partition of a retry topic when its next record is due. */
  @Bean
  @ConditionalOnProperty(name = "idemsim.client.retry", havingValue = "topics")
  ThreadPoolTaskScheduler taskScheduler() {
    return new ThreadPoolTaskScheduler();
  }

  static boolean isRedisDown(Throwable error) {
    return error != null && (error instanceof RedisRecipes.Down || isRedisDown(error.getCause()));
  }

  // Spring counts the attempts from 1 again when the class of this exception changes.
  private static String causeOf(Exception error) {
    return String.valueOf(ErrorHandlingUtils.findRootCause(error));
  }

  private boolean sendsDeadLetters() {
    boolean skips = options.is("client.on.exhausted", "skip");
    if (!skips && !options.is("client.on.exhausted", "dead-letter")) {
      throw options.cannotDo("client.on.exhausted");
    }
    return !skips;
  }

  // Without a recoverer, Spring logs the record and skips it.
  private ConsumerRecordRecoverer recoverer(KafkaTemplate<?, ?> template) {
    return sendsDeadLetters() ? new DeadLetterPublishingRecoverer(template) : null;
  }

  private BackOff backOff() {
    long attempts = Long.parseLong(options.get("client.max.attempts"));
    long retries = attempts == 0 ? FixedBackOff.UNLIMITED_ATTEMPTS : attempts - 1;
    long first = options.duration("client.backoff").toMillis();
    double multiplier = Double.parseDouble(options.get("client.backoff.multiplier"));
    if (multiplier == 1) {
      return new FixedBackOff(first, retries);
    }
    var backOff = new ExponentialBackOff(first, multiplier);
    backOff.setMaxInterval(options.duration("client.backoff.max").toMillis());
    backOff.setMaxAttempts(retries);
    return backOff;
  }
}
