select
    id as order_id,
    customer_id,
    cast(created_at as date) as ordered_on,
    status,
    promo_code,
    cast(total_cents / 100.0 as decimal(12, 2)) as order_total,
    cast(discount_cents / 100.0 as decimal(12, 2)) as discount
from {{ source('storefront', 'orders') }}
