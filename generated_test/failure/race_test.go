//go:build race

package failure

// shrink divides the large counts, because the race detector multiplies time and memory.
const shrink = 10
