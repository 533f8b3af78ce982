package payments;

import java.time.Duration;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.annotation.Lazy;
import org.springframework.dao.DataAccessException;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.stereotype.Service;

/** Deduplication by Redis SETNX, with the different ways to handle a Redis outage. */
@Lazy
@Service
class RedisRecipes {
  private static final Logger LOG = LoggerFactory.getLogger(RedisRecipes.class);

  private final Options options;
  private final StringRedisTemplate redis;
  private final Duration ttl;

  enum OnError {
    THROW,
    FAIL_FAST,
    BYPASS
  }

  /** The error handler retries this without limit. */
  static class Down extends RuntimeException {
    private static final long serialVersionUID = 1;

    Down(Throwable cause) {
      super(cause);
    }
  }

  RedisRecipes(Options options, StringRedisTemplate redis) {
    this.options = options;
    this.redis = redis;
    ttl = options.duration("strategy.ttl");
    // Connects now, as a health check would.
    call(OnError.BYPASS, () -> redis.getRequiredConnectionFactory().getConnection().ping());
  }

  Consumer<Payment> marking(Consumer<Payment> work) {
    return payment -> {
      if (redis.opsForValue().setIfAbsent("processed_events:" + options.keyOf(payment), "1", ttl)) {
        work.accept(payment);
      }
    };
  }

  Consumer<Payment> claiming(Consumer<Payment> work, OnError policy) {
    return payment -> {
      String key = "idemp:payment:" + options.keyOf(payment);
      Boolean won = call(policy, () -> redis.opsForValue().setIfAbsent(key, "PROCESSING", ttl));
      if (Boolean.FALSE.equals(won)) {
        return;
      }
      try {
        work.accept(payment);
        call(policy, () -> complete(key));
      } catch (RuntimeException e) {
        call(policy, () -> redis.delete(key));
        throw e;
      }
    };
  }

  private Void complete(String key) {
    redis.opsForValue().set(key, "COMPLETED", ttl);
    return null;
  }

  private static <T> T call(OnError policy, Supplier<T> command) {
    try {
      return command.get();
    } catch (DataAccessException e) {
      if (policy != OnError.BYPASS) {
        throw policy == OnError.FAIL_FAST ? new Down(e) : e;
      }
      LOG.warn("Going on without Redis: {}", e.toString());
      return null;
    }
  }
}
