.PHONY: bench-sql

bench-sql: ## Time the SQL views on 10,000 containers and 90 days, and saving a run
	@scripts/tools.sh postgres initdb
	go test -run '^$$' -bench 'Reporting|Save' -benchtime 5x ./persistence/postgres
