package payments;

import jakarta.persistence.Entity;
import jakarta.persistence.Table;

/** An assigned id and nothing more, so save() merges it. */
@Entity
@Table(name = "recipe_keys")
class AssignedKey extends KeyRow {
  AssignedKey() {}

  AssignedKey(String id) {
    this.id = id;
  }
}
