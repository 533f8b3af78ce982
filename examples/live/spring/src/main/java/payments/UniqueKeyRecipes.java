package payments;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.annotation.Lazy;
import org.springframework.dao.DataIntegrityViolationException;
import org.springframework.stereotype.Service;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** Deduplication by a unique key with JPA: the correct version, and the common mistakes. */
@Lazy
@Service
class UniqueKeyRecipes {
  private static final Logger LOG = LoggerFactory.getLogger(UniqueKeyRecipes.class);

  private final Options options;
  private final Charges charges;
  private final ProcessedKeys keys;
  private final AssignedKeys assignedKeys;
  private final TransactionTemplate transaction;
  private final TransactionTemplate ownTransaction;

  UniqueKeyRecipes(
      Options options,
      Charges charges,
      ProcessedKeys keys,
      AssignedKeys assignedKeys,
      PlatformTransactionManager manager) {
    this.options = options;
    this.charges = charges;
    this.keys = keys;
    this.assignedKeys = assignedKeys;
    transaction = new TransactionTemplate(manager);
    ownTransaction = new TransactionTemplate(manager);
    ownTransaction.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
  }

  void insertAndCharge(Payment payment) {
    Runnable work = () -> steps(payment, options.keyOf(payment));
    if (options.get("strategy.pitfall").matches("rollback-only|deferred-insert")) {
      // As in a @Transactional listener with its try block inside.
      transaction.executeWithoutResult(status -> unlessDuplicate(work));
    } else {
      unlessDuplicate(() -> transaction.executeWithoutResult(status -> work.run()));
    }
  }

  void insertSeparately(Payment payment) {
    var row = new ProcessedKey(options.keyOf(payment));
    transaction.executeWithoutResult(
        outer ->
            unlessDuplicate(
                () -> {
                  ownTransaction.executeWithoutResult(inner -> keys.saveAndFlush(row));
                  charges.charge(payment);
                }));
  }

  private void steps(Payment payment, String key) {
    if (options.is("strategy.pitfall", "check-then-insert")) {
      if (!keys.existsById(key)) {
        charges.charge(payment);
        keys.saveAndFlush(new ProcessedKey(key));
      }
      return;
    }
    KeyRow row = switch (options.get("strategy.pitfall")) {
      case "merge" -> assignedKeys.saveAndFlush(new AssignedKey(key));
      case "deferred-insert" -> keys.save(new ProcessedKey(key));
      default -> keys.saveAndFlush(new ProcessedKey(key));
    };
    charges.charge(payment);
    row.status = "COMPLETED";
  }

  private static void unlessDuplicate(Runnable work) {
    try {
      work.run();
    } catch (DataIntegrityViolationException e) {
      LOG.info("A duplicate is skipped");
    }
  }
}
