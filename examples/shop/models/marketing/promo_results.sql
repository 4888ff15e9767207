select
    promo_code,
    count(*) as order_count,
    sum(discount) as promo_cost
from {{ ref('orders') }}
where promo_code is not null
group by promo_code
