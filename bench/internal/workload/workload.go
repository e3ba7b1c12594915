// Package workload holds what the Go contenders and the harness share: the
// workloads' names, sizes and checksum terms, and the process contract.
// bench/README.md defines them.
package workload

import (
	"hash/fnv"
	"strconv"
)

// The workloads' names.
const (
	Barrier     = "barrier"
	Epochs      = "epochs"
	Wide        = "wide"
	Chain       = "chain"
	KeyedSmall  = "keyed-small"
	KeyedLarge  = "keyed-large"
	KeyedInt    = "keyed-int"
	KeyedString = "keyed-string"
	KeyedStruct = "keyed-struct"
	WordCount   = "wordcount"
	BFS         = "bfs"
	BFSCustom   = "bfs-custom"
	PageRank    = "pagerank"
	Paced       = "latency"
)

// Nexmark names the workload of a NEXMark query.
func Nexmark(query int) string { return "nexmark-q" + strconv.Itoa(query) }

// The sizes of the coordination workloads.
const (
	BarrierRounds = 2_000_000
	EpochCount    = 500_000
	WideOperators = 1_000
	WideEpochs    = 2_000
)

// The sizes of the data workloads.
const (
	ChainRecords         = 200_000_000
	ChainRecordsPerEpoch = 1_000_000
	KeyedRecords         = 50_000_000
	SmallKeys            = 1_000
	LargeKeys            = 1_000_000
	Nodes                = 2_000_000
	Edges                = 20_000_000
	NexmarkEvents        = 10_000_000
)

// The parameters of pagerank.
const (
	RankRounds     = 20
	InitialRank    = 1_000_000
	BaseRank       = 150_000
	DampingPercent = 85
)

// Golden is the increment of splitmix64 and the multiplier in chain.
const Golden = 0x9E3779B97F4A7C15

// Mix is the splitmix64 finaliser, with its increment added first.
func Mix(x uint64) uint64 {
	x += Golden
	x = (x ^ x>>30) * 0xBF58476D1CE4E5B9
	x = (x ^ x>>27) * 0x94D049BB133111EB
	return x ^ x>>31
}

// Edge gives the ends of edge i of the graph.
func Edge(i uint64) (from, to uint32) {
	return uint32(Mix(2*i) % Nodes), uint32(Mix(2*i+1) % Nodes)
}

// KeyTerm is one key's part of a keyed checksum.
func KeyTerm(key, sum uint64) uint64 {
	return Mix(key) * sum
}

// RankTerm is one node's part of the pagerank checksum.
func RankTerm(node, rank uint32) uint64 {
	return Mix(Mix(uint64(node)) + uint64(rank))
}

// WordTerm is one word's part of the wordcount checksum.
func WordTerm(word string, count int64) uint64 {
	return Mix(FNV(word) + uint64(count))
}

// FNV is the 64-bit FNV-1a hash.
func FNV(text string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(text)) // A hash's Write never fails.
	return hash.Sum64()
}
