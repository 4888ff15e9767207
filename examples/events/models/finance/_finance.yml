exposures:
  - name: revenue_dashboard
    label: Revenue dashboard
    type: dashboard
    owner:
      name: '@acme/finance'
    depends_on:
      - ref('daily_revenue')
