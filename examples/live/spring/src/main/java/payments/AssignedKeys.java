package payments;

import org.springframework.data.jpa.repository.JpaRepository;

interface AssignedKeys extends JpaRepository<AssignedKey, String> {}
