version: 2

groups:
  - name: finance
    owner:
      name: '@acme/finance'

models:
  - name: net_revenue
    description: Revenue after discounts, by day.
    config:
      access: public
      contract:
        enforced: true
    columns:
      - name: ordered_on
        data_type: date
      - name: net_revenue
        data_type: decimal(38, 2)

exposures:
  - name: board_report
    label: Board report
    type: dashboard
    url: https://bi.example.com/dashboards/board-report
    owner:
      name: Leadership
    depends_on:
      - ref('net_revenue')
