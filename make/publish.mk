OBJECTS ?= 10000

.PHONY: bench-publish

bench-publish: ## Time publishing OBJECTS new Recommendations to a real API server, and a run that changes none
	@scripts/tools.sh etcd kube-apiserver
	go test -run '^$$' -bench Publish -benchtime 1x -timeout 30m ./persistence/kube -objects $(OBJECTS)
