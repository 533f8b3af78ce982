package payments;

import org.springframework.data.jpa.repository.JpaRepository;

interface ProcessedKeys extends JpaRepository<ProcessedKey, String> {}
