.PHONY: bench-report report-screenshot

bench-report: ## Time the HTML report of 2,000 workloads in Chromium
	@scripts/tools.sh chromium
	go test -run '^$$' -bench HTMLOpens -benchtime 1x -count 5 ./report

report-screenshot: build ## Redraw docs/report.png from the demo
	@scripts/tools.sh chromium
	@work=$$(mktemp -d) && trap 'rm -rf "$$work"' EXIT && \
	bin/plimsoll demo --now 2026-03-09T00:00:00Z -o html > "$$work/report.html" && \
	echo '<body style="margin:0;display:flex"><iframe src="report.html" width=1280 height=1000 frameborder=0></iframe>' \
		'<iframe src="report.html#workload=shop/Deployment/catalog" width=500 height=1000 frameborder=0 style="color-scheme:dark"></iframe>' > "$$work/both.html" && \
	chromium --headless --disable-gpu --disable-quic --no-first-run --disable-sync --disable-background-networking \
		--disable-component-update --user-data-dir="$$work/profile" $$([ "$$(id -u)" = 0 ] && echo --no-sandbox) \
		--hide-scrollbars --window-size=1780,1000 --screenshot=docs/report.png "file://$$work/both.html"
