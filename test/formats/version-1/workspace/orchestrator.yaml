breaker: { network_wait_seconds: 0 }
