#!/usr/bin/env bash
# usage: dist.sh VERSION OS/ARCH...
set -euo pipefail
cd "$(dirname "$0")/.."
version=$1
shift

rm -rf dist
for platform; do
	os=${platform%/*} arch=${platform#*/}
	name=plimsoll_${version}_${os}_$arch
	exe=$(GOOS=$os go env GOEXE)
	mkdir -p "dist/$name"
	CGO_ENABLED=0 GOOS=$os GOARCH=$arch \
		go build -trimpath -ldflags "-s -w -X main.version=$version" -o "dist/$name/plimsoll$exe" ./cmd/plimsoll
	# A hard link is stored once, and still works when it is moved alone.
	ln "dist/$name/plimsoll$exe" "dist/$name/kubectl-plimsoll$exe"
	cp -R LICENSE README.md docs deploy "dist/$name"
	find "dist/$name" -name '*.go' -delete
	tar -C dist --owner=0 --group=0 --numeric-owner -czf "dist/$name.tar.gz" "$name"
	rm -r "dist/$name"
done

cd dist
if command -v sha256sum >/dev/null; then sha256sum -- *.tar.gz; else shasum -a 256 -- *.tar.gz; fi >checksums.txt
cat checksums.txt
