exposures:
  - name: retention_dashboard
    label: Retention dashboard
    type: dashboard
    owner:
      name: '@acme/growth'
    depends_on:
      - ref('repeat_customers')
