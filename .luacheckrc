std = "lua54"
max_line_length = 100
globals = {"handle"}
read_globals = {
  "redis", "db", "charge", "sleep", "now", "millis", "new_id", "ack", "retry_later", "park",
}
