# The build image needs Go, a shell and CA certificates.
ARG BUILD_IMAGE=golang:1.26
ARG RUNTIME_IMAGE=scratch

# Go cross-compiles, so building for another architecture needs no emulation.
FROM --platform=$BUILDPLATFORM $BUILD_IMAGE AS build
ARG GOPROXY
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION
RUN CGO_ENABLED=0 GOOS=linux GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o /out/usr/local/bin/plimsoll ./cmd/plimsoll \
 && mkdir -p /out/etc/ssl/certs /out/usr/share/licenses/plimsoll /out/tmp \
 && cp /etc/ssl/certs/ca-certificates.crt /out/etc/ssl/certs/ \
 && cp LICENSE /out/usr/share/licenses/plimsoll/ \
 && chmod -R a+rX /out && chmod 1777 /out/tmp

# The time zones are inside the binary.
FROM $RUNTIME_IMAGE
LABEL org.opencontainers.image.title=Plimsoll org.opencontainers.image.licenses=Apache-2.0
COPY --from=build /out/ /
USER 65532:65532
ENTRYPOINT ["/usr/local/bin/plimsoll"]
