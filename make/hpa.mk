.PHONY: bench-autoscalers

bench-autoscalers: ## Time the autoscaler search; with CURVES=FILE.csv.gz, also score it on those load curves
	go test -run '^$$' -bench Recommend ./recommenders/hpa
	$(if $(CURVES),go test -run '^$$' -bench Curves -benchtime 1x ./recommenders/hpa -curves '$(abspath $(CURVES))')
