package picture

import (
	"fmt"
	"maps"
	"slices"
)

// Style gives the CSS that [Graph.BareSVG] needs.
func Style() []byte {
	c := new(canvas)
	rule := func(selector, format string, args ...any) {
		c.printf(".dfgen %s { %s }", selector, fmt.Sprintf(format, args...))
	}
	rule("text", `font-family: "DejaVu Sans Mono", Menlo, Consolas, monospace; font-size: %dpx; fill: %s`, captionSize, faintInk)
	rule(".call", "font-size: %dpx; fill: %s", callSize, ink)
	rule(".call tspan", "font-weight: bold")
	rule(".summary", "fill: %s", tints[Loop].stroke)
	rule(".route", "fill: %s", exchangeInk)
	rule(".card", "fill: none; stroke: %s", faintInk)
	rule(".edge", "color: %s", faintInk)
	rule(".edge.exchange", "color: %s", exchangeInk)
	rule(".edge path", "fill: none; stroke: currentColor; stroke-width: 1.2")
	rule(".edge.queued path", "stroke-width: 2; stroke-dasharray: 6 3")
	rule(".edge polygon", "fill: currentColor")
	for _, role := range roles {
		rule("rect."+string(role), "fill: %s; stroke: #d5d9e0", fills[role])
	}
	for _, kind := range slices.Sorted(maps.Keys(tints)) {
		rule(".frame."+string(kind), "fill: %s; stroke: %s", tints[kind].fill, tints[kind].stroke)
		rule(".tab."+string(kind), "fill: %s", tints[kind].stroke)
	}
	rule(".title", "fill: #ffffff")
	return c.Bytes()
}
