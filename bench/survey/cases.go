package main

import "github.com/dfgen/dfgen/runtime/flow"

// A trial is one job, done by a dataflow and by the Go that a user would write instead.
type trial struct {
	name     string
	dataflow func(d *data, add func(uint64)) *flow.Dataflow // The checksum is the sum of what it adds.
	plain    func(*data) uint64
	options
}

type options struct {
	keys     []spread
	inEpochs bool               // Both sides follow data.every.
	prepare  func(*data)        // Makes what the job reads.
	written  func(*data) uint64 // Gives the checksum of what the job wrote.
}

var (
	once       = options{}
	byEpoch    = options{inEpochs: true}
	keyed      = options{keys: []spread{fewKeys, manyKeys}}
	keyedEpoch = options{keys: []spread{fewKeys, manyKeys}, inEpochs: true}
	allSpreads = options{keys: []spread{fewKeys, manyKeys, denseKeys, skewedKeys}, inEpochs: true}
	allTables  = options{keys: allSpreads.keys}
	distant    = options{keys: []spread{manyKeys}}
	wideRows   = options{keys: []spread{manyKeys}, prepare: widen}
)

var trials = []trial{
	{"input: slice", fromSlice, plainTotal, byEpoch},
	{"input: sequence", fromSequence, plainSequence, once},
	{"input: channel", fromChannel, plainChannel, once},
	{"input: feed", fromFeed, plainChannel, once},
	{"input: function body", fromFunction, plainFunction, once},
	{"input: value body", fromValue, plainTotal, once},
	{"input: blocking body", fromBlocking, plainFunction, once},
	{"input: a split for each 100 records", fromSplits, plainTotal, once},
	{"input: event time", fromTimed, plainTotal, once},

	{"sink: expression", toExpression, plainCallback, byEpoch},
	{"sink: function with a context", toBlocking, plainCallback, once},
	{"sink: channel", toChannel, plainChannel, once},
	{"sink: writer", toWriter, plainTotal, byEpoch},
	{"sink: probe", toProbe, plainTotal, byEpoch},

	{"map, filter, inspect", mapFilter, plainMapFilter, once},
	{"map with .failed, filter with .rest, merge", branches, plainBranches, once},
	{"map with a context", mapBlocking, plainBlocking, once},
	{"map with concurrency", mapConcurrent, plainConcurrent, once},
	{"flatmap of a slice", flatSlice, plainFlatSlice, once},
	{"flatmap of a sequence", flatSequence, plainFlatSequence, once},
	{"exchange, spread", moved, plainTotal, byEpoch},
	{"exchange, wide records", movedWide, plainWideTotal, wideRows},
	{"broadcast", toAll, plainBroadcast, once},
	{"delay", delayed, plainDelayed, once},
	{"feedback", looping, plainLooping, byEpoch},
	{"custom operator", custom, plainTotal, byEpoch},
	{"custom operator with keys", customKeyed, plainScan, keyedEpoch},

	{"sum by integer", sumByInteger, plainSumByInteger, allSpreads},
	{"sum by string", sumByString, plainSumByString, allTables},
	{"sum by struct", sumByStruct, plainSumByStruct, keyed},
	{"sum over all", runningSum, plainRunningSum, keyedEpoch},
	{"count, min, max", extremes, plainExtremes, keyed},
	{"reduce", reduced, plainReduced, keyed},
	{"fold into slices", grouped, plainGrouped, keyed},
	{"distinct integers", distinctIntegers, plainDistinctIntegers, allSpreads},
	{"distinct strings", distinctStrings, plainDistinctStrings, keyed},
	{"top 10", topTen, plainTopTen, byEpoch},
	{"top 3 by key", topByKey, plainTopByKey, keyed},
	{"sort by integer", sorted, plainSorted, byEpoch},
	{"sort by string", sortedByString, plainSortedByString, distant},
	{"join by integer", joined, plainJoined, allTables},
	{"join by string", joinedByString, plainJoinedByString, keyed},
	{"join, wide records", joinedWide, plainJoinedWide, wideRows},
	{"join with .left", unmatched, plainUnmatched, keyed},

	{"scan", scanned, plainScan, keyed},
	{"lookup", lookedUp, plainJoined, keyed},
	{"join within", joinedWithin, plainJoinedWithin, keyed},
	{"distinct with ttl", distinctLately, plainDistinctLately, keyed},
	{"tumbling sum", tumbling, plainTumbling, keyed},
	{"sliding sum", sliding, plainSliding, keyed},
	{"session sum", sessions, plainSessions, keyed},
	{"tumbling distinct", windowDistinct, plainWindowDistinct, keyed},

	{"file.Lines", readLines, plainLines, options{prepare: preparing(plainWriteLines)}},
	{"file.Lines, gzip", readGzip, plainGzip, options{prepare: writeGzip}},
	{"file.Lines, a file for each 1,000", readMany, plainMany, options{prepare: writeMany}},
	{"file.Paragraphs", readParagraphs, plainParagraphs, options{prepare: writeParagraphs}},
	{"file.CSV", readCSV, plainCSV, options{prepare: preparing(plainWriteCSV)}},
	{"file.JSONL", readJSONL, plainJSONL, options{prepare: preparing(plainWriteJSONL)}},
	{"file.Parquet", readParquet, plainParquet, options{prepare: preparing(plainWriteParquet)}},
	{"file.WriteLines", writeLines, plainWriteLines, options{written: plainLines}},
	{"file.WriteCSV", writeCSV, plainWriteCSV, options{written: plainCSV}},
	{"file.WriteJSONL", writeJSONL, plainWriteJSONL, options{written: plainJSONL}},
	{"file.WriteParquet", writeParquet, plainWriteParquet, options{written: plainParquet}},
}
