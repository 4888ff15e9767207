select
    ordered_on,
    sum(order_total - discount) as net_revenue
from {{ ref('orders') }}
where status != 'cancelled'
group by ordered_on
