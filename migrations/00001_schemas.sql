-- +goose Up
-- The schema plimsoll is there already: it holds the table of applied migrations.
-- IF NOT EXISTS would ask for the right to create schemas even where an administrator has made this one.
-- +goose StatementBegin
DO $$ BEGIN
    IF to_regnamespace('reporting') IS NULL THEN
        CREATE SCHEMA reporting;
        COMMENT ON SCHEMA reporting IS 'Plimsoll''s results. These views are the stable interface; the schema plimsoll is private.';
    END IF;
END $$;
-- +goose StatementEnd
