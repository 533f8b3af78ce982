-- Make these true of your service, or change them. What you leave out is the framework's default.
settings{
  charge = "gateway", -- Or "database", if the charge is a row in your own database.
  -- A DefaultErrorHandler with an ExponentialBackOff and a DeadLetterPublishingRecoverer.
  client = {max_attempts = "unlimited", backoff = "1s", backoff_multiplier = 2, backoff_max = "60s",
            on_exhausted = "dead-letter"},
  consumer = {["auto.offset.reset"] = "earliest"}, -- So that a new partition is read whole.
  database = {timeout = "30s"}, -- The driver's socketTimeout.
  gateway = {timeout = "80s", http_retries = 0}, -- The HTTP client repeats no request by itself.
}
