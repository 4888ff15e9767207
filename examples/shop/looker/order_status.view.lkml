view: order_status {
  sql_table_name: prod.stg_orders ;;

  dimension: status {}

  measure: orders {
    type: count
  }
}
