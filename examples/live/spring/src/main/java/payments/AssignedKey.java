package payments;

import jakarta.persistence.Entity;
import jakarta.persistence.Table;

/** An entity with an assigned id and no isNew(), so save() merges it and misses a duplicate. */
@Entity
@Table(name = "recipe_keys")
class AssignedKey extends KeyRow {
  AssignedKey() {}

  AssignedKey(String id) {
    this.id = id;
  }
}
