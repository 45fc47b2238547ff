.PHONY: stack stack-down

stack: build stack-down ## Leave real servers running with the sample, or TRACE=FILE.csv.gz, loaded and one run done
	@scripts/tools.sh $(SERVERS)
	go build -o bin/stack ./internal/stack
	@mkdir -p .stack
	@nohup bin/stack -trace '$(TRACE)' </dev/null >.stack/log 2>&1 & pid=$$!; echo $$pid >.stack/pid; \
	until [ -s .stack/env ] || ! kill -0 $$pid 2>/dev/null; do sleep 1; done; \
	cat .stack/log; [ -s .stack/env ]

# The pid may have gone to another program since, as after a reboot.
stack-down: ## Stop the servers of `make stack`
	@pid=$$(cat .stack/pid 2>/dev/null); ours() { ps -o args= -p "$$pid" 2>/dev/null | grep -q '^bin/stack '; }; \
	if ours; then kill "$$pid"; while ours; do sleep 1; done; fi; rm -rf .stack
