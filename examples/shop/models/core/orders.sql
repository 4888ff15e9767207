select
    order_id,
    customer_id,
    ordered_on,
    status,
    promo_code,
    discount,
    order_total
from {{ ref('stg_orders') }}
