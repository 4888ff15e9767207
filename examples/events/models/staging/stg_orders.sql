select
    order_id,
    user_id as customer_id,
    amount_cents / 100.0 as amount,
    cast(placed_at as date) as order_date
from {{ source('checkout', 'order_placed') }}
