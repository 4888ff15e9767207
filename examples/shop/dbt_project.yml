name: shop
profile: shop

flags:
  send_anonymous_usage_stats: false

models:
  shop:
    core:
      +materialized: table
    finance:
      +materialized: table
      +group: finance
