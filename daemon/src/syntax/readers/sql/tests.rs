use crate::syntax::readers::testing::{symbols, uses};

#[test]
fn a_table_has_columns_and_indexes_but_no_constraints() {
    let script = "-- Why.\nCREATE TABLE IF NOT EXISTS shop.\"orders\" (\n  id numeric(4, 2),\n  key varchar(9),\n  \
                  PRIMARY KEY (id),\n  UNIQUE KEY `by_id` (`id`)\n);\nalter table orders add column note text, \
                  add constraint c check (id > 0);\ncreate unique index on orders (id);";
    assert_eq!(
        symbols("a.sql", script),
        "table orders 1-7, field orders.id 3-3, field orders.key 4-4, index orders.by_id 6-6, field orders.note 8-8"
    );
}

#[test]
fn a_routine_ends_where_its_dialect_ends_it() {
    let routines = [
        "CREATE FUNCTION f(a int) RETURNS int AS $x$\nBEGIN RETURN 1; END;\n$x$ LANGUAGE plpgsql;",
        "DELIMITER //\nCREATE DEFINER=`r`@`h` PROCEDURE f(IN a INT) BEGIN\nIF a THEN SET b = 1; END IF; END//",
        "CREATE PROC [dbo].[f] (a int) AS\nSELECT 1;\nSELECT 2\nGO",
        "CREATE OR REPLACE PROCEDURE f(a NUMBER) IS b NUMBER;\nBEGIN b := CASE WHEN a THEN 1 END;\nEND f;\n/",
    ];
    for routine in routines {
        let found = symbols("a.sql", &format!("{routine}\nSELECT 1;\n"));
        assert!(found.starts_with("function f(a) ") && found.ends_with("-3"), "{found}");
    }
}

#[test]
fn every_kind_of_object_is_a_symbol() {
    let script = "CREATE MATERIALIZED VIEW v AS SELECT 1;\nCREATE TYPE t AS (a int);\nCREATE SEQUENCE s;\n\
                  CREATE TRIGGER g AFTER INSERT ON x BEGIN\nDELETE FROM y; END;\nCREATE POLICY p ON x;\n\
                  CREATE OPERATOR + (FUNCTION = f);\nCREATE PACKAGE k AS\nPROCEDURE r;\nEND;";
    assert_eq!(
        symbols("a.sql", script),
        "view v 1-1, type t 2-2, field t.a 2-2, sequence s 3-3, trigger g 4-5, policy p 6-6, module k 8-10, \
         function k.r 9-9"
    );
}

#[test]
fn comments_strings_and_copied_rows_define_nothing() {
    let script = "/* CREATE TABLE a (b int); */ SELECT 'CREATE TABLE c', '\\', $$CREATE TABLE d$$;\n\
                  COPY e FROM stdin;\nit's CREATE TABLE f\n\\.\nCREATE VIEW g AS SELECT 1;";
    assert_eq!(symbols("a.sql", script), "view g 5-5");
}

#[test]
fn a_column_belongs_to_its_alias_or_to_the_only_table() {
    assert_eq!(
        uses(
            "a.sql",
            "SELECT o.id, total(x) FROM shop.orders o JOIN users AS u ON u.id = 1;"
        ),
        "1 a(orders).id, 1 total, 1 ?.x, 1 orders, 1 users, 1 a(users).id"
    );
    assert_eq!(
        uses("a.sql", "UPDATE orders SET paid = 'id';"),
        "1 orders, 1 a(orders).paid"
    );
}
