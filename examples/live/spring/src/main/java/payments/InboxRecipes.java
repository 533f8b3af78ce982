package payments;

import java.time.Duration;
import org.springframework.context.annotation.Lazy;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.stereotype.Service;
import org.springframework.transaction.annotation.Transactional;

/** The two inbox recipes, which detect a duplicate without raising an SQL error. */
@Lazy
@Service
class InboxRecipes {
  private final Options options;
  private final Charges charges;
  private final JdbcClient jdbc;

  InboxRecipes(Options options, Charges charges, JdbcClient jdbc) {
    this.options = options;
    this.charges = charges;
    this.jdbc = jdbc;
  }

  record Entry(String status, long since) {}

  @Transactional
  void inOneTransaction(Payment payment) {
    Duration lockTimeout = options.duration("strategy.lock.timeout");
    if (options.hasMySql()) {
      // MySQL has no limit on an idle transaction.
      jdbc.sql("SET innodb_lock_wait_timeout = " + lockTimeout.toSeconds()).update();
    } else {
      limit("lock_timeout", lockTimeout);
      limit("idle_in_transaction_session_timeout", options.duration("strategy.idle.timeout"));
    }
    if (claim(options.keyOf(payment))) {
      charges.charge(payment);
    }
  }

  void withGatewayKey(Payment payment) {
    String key = options.keyOf(payment);
    if (!claim(key)) {
      Entry entry =
          jdbc.sql("SELECT status, since FROM recipe_keys WHERE id = ?")
              .param(key)
              .query(Entry.class)
              .single();
      if (entry.status().equals("DONE")) {
        return;
      }
      long age = System.currentTimeMillis() - entry.since();
      if (age > options.duration("strategy.park.after").toMillis()) {
        jdbc.sql("INSERT INTO parked (payment_id) VALUES (?)").param(payment.paymentId()).update();
        return;
      }
    }
    charges.chargeWithKey(payment);
    jdbc.sql("UPDATE recipe_keys SET status = 'DONE' WHERE id = ?").param(key).update();
  }

  private boolean claim(String key) {
    String insert =
        options.hasMySql()
            ? "INSERT IGNORE INTO recipe_keys VALUES (?, 'PENDING', ?)"
            : "INSERT INTO recipe_keys VALUES (?, 'PENDING', ?) ON CONFLICT DO NOTHING";
    return jdbc.sql(insert).params(key, System.currentTimeMillis()).update() == 1;
  }

  private void limit(String setting, Duration timeout) {
    jdbc.sql("SET LOCAL " + setting + " = " + timeout.toMillis()).update();
  }
}
