select
    order_id,
    customer_id,
    ordered_on
from {{ ref('orders') }}
where status = 'paid'
