module github.com/dfgen/dfgen

go 1.26.0

require (
	github.com/agnivade/levenshtein v1.2.2
	github.com/aymanbagabas/go-udiff v0.4.2
	github.com/dave/jennifer v1.7.1
	github.com/go-json-experiment/json v1.27.2
	github.com/gofrs/flock v0.13.2
	github.com/google/go-cmp v0.7.0
	github.com/klauspost/compress v1.21.0
	github.com/molecule-man/go-brrr v1.3.1
	github.com/natefinch/atomic v1.0.1
	github.com/parquet-go/parquet-go v0.34.1
	github.com/urfave/cli/v3 v3.17.1
	github.com/zeebo/xxh3 v1.1.0
	go.lsp.dev/jsonrpc2 v1.0.1
	go.lsp.dev/uri v1.0.1
	go.uber.org/goleak v1.3.0
	golang.org/x/mod v0.44.0
	golang.org/x/sys v0.50.0
	golang.org/x/text v0.45.0
	golang.org/x/tools v0.53.0
	pgregory.net/rapid v1.3.0
)

require (
	github.com/klauspost/cpuid/v2 v2.2.10 // indirect
	github.com/parquet-go/bitpack v1.1.1 // indirect
	github.com/pierrec/lz4/v4 v4.1.35 // indirect
	golang.org/x/sync v0.25.0 // indirect
)

tool github.com/dfgen/dfgen/cmd/dfgen
