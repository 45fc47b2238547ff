package postgres

import (
	"reflect"
	"strings"

	"github.com/jackc/pgx/v5"
	"gorm.io/gorm"
	"gorm.io/gorm/schema"
)

// copyRows inserts gorm models by COPY, which has no limit on parameters and is several times faster than INSERT.
func copyRows[Row schema.Tabler](t tx, rows []Row) error {
	if len(rows) == 0 {
		return nil
	}
	model := gorm.Statement{DB: t.DB}
	if err := model.Parse(&rows[0]); err != nil {
		return err
	}
	columns := model.Schema.DBNames
	source := pgx.CopyFromSlice(len(rows), func(i int) ([]any, error) {
		row, values := reflect.ValueOf(&rows[i]).Elem(), make([]any, len(columns))
		for j, column := range columns {
			values[j] = cell(model.Schema.FieldsByDBName[column].ReflectValueOf(t.ctx, row).Interface())
		}
		return values, nil
	})
	return t.withPgx(func(conn *pgx.Conn) error {
		_, err := conn.CopyFrom(t.ctx, strings.Split(rows[0].TableName(), "."), columns, source)
		return err
	})
}

// query reads a statement's rows into structs, field by field in order.
func query[Row any](t tx, statement string, args ...any) (all []Row, err error) {
	err = t.withPgx(func(conn *pgx.Conn) error {
		rows, _ := conn.Query(t.ctx, statement, args...) // the error comes with the rows
		all, err = pgx.CollectRows(rows, pgx.RowToStructByPos[Row])
		return err
	})
	return all, err
}

// inOrder runs steps until one fails.
func inOrder(steps ...func() error) error {
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

// replaceRows puts rows in the place of all that a cluster has in their table.
func replaceRows[Row schema.Tabler](t tx, clusterName string, rows []Row) error {
	if err := t.Where("cluster = ?", text(clusterName)).Delete(new(Row)).Error; err != nil {
		return err
	}
	return copyRows(t, rows)
}
