//go:build !race

package failure

const shrink = 1
