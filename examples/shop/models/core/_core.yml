version: 2

models:
  - name: orders
    description: One row for each order placed in the shop.
    config:
      access: public
      contract:
        enforced: true
      meta:
        owner: '@acme/core'
    columns:
      - name: order_id
        data_type: bigint
        constraints:
          - type: primary_key
      - name: customer_id
        data_type: bigint
        constraints:
          - type: not_null
      - name: ordered_on
        data_type: date
      - name: status
        data_type: varchar
      - name: promo_code
        data_type: varchar
      - name: discount
        data_type: decimal(12, 2)
      - name: order_total
        data_type: decimal(12, 2)
