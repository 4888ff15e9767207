select customer_id, count(*) as orders
from {{ ref('stg_orders') }}
group by customer_id
having count(*) > 1
