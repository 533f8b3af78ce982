std = "lua54"
max_line_length = 100
globals = {"handle", "handle_batch"}
read_globals = {
  "redis", "db", "gateway", "charge", "refund", "effect", "produce", "every", "order", "invariant",
  "sleep", "now", "millis", "new_id", "ack", "no_ack", "retry_later", "park", "fail_at", "settings",
  "payload", "seed", "listen",
}
