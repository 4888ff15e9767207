name: events
profile: events

flags:
  send_anonymous_usage_stats: false
