package payments;

import jakarta.persistence.Entity;
import jakarta.persistence.Table;
import org.springframework.data.domain.Persistable;

/** An entity whose isNew() is true, so save() runs an INSERT. */
@Entity
@Table(name = "recipe_keys")
class ProcessedKey extends KeyRow implements Persistable<String> {
  ProcessedKey() {}

  ProcessedKey(String id) {
    this.id = id;
  }

  @Override
  public String getId() {
    return id;
  }

  @Override
  public boolean isNew() {
    return true;
  }
}
