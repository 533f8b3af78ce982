package payments;

import jakarta.persistence.Id;
import jakarta.persistence.MappedSuperclass;

@MappedSuperclass
abstract class KeyRow {
  @Id String id;
  String status = "PROCESSING";
}
